// Shape: every file with its edges, for computing costs
// An item of a marked list is [the edge's place in its plain list, conditional, skipped_by].
MATCH (file:File {graph: $graph})
WITH file, [(file)-[hop:INCLUDES]->() | hop] AS includes, [(file)-[hop:REACHES]->() | hop] AS reaches
RETURN file.path AS path, file.kind AS kind, file.role AS role, file.bytes AS bytes, file.variants AS variants,
       size(file.units) > 0 AS opened,
       [hop IN includes | endNode(hop).path] AS includes, [hop IN reaches | endNode(hop).path] AS reaches,
       [at IN range(0, size(includes) - 1) WHERE includes[at].conditional OR includes[at].skipped_by IS NOT NULL
         | [at, includes[at].conditional, includes[at].skipped_by]] AS marked_includes,
       [at IN range(0, size(reaches) - 1) WHERE reaches[at].skipped_by IS NOT NULL
         | [at, null, reaches[at].skipped_by]] AS marked_reaches
