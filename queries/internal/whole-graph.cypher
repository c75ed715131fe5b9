// Whole graph: every file with its edges, to be read back into memory
// Most edges need only the path that they lead to. The others also have an item in a marked list:
// [the edge's index in its plain list, skipped_by, conditional, probe, line, units].
// With details, every edge has such an item. Without, an edge's units and a header's units are left out.
// :param details => true
MATCH (file:File {graph: $graph})
WITH file, [(file)-[hop:INCLUDES]->() | hop] AS includes, [(file)-[hop:REACHES]->() | hop] AS reaches
WITH file, includes, reaches,
     [hops IN [includes, reaches] |
       [at IN range(0, size(hops) - 1) WHERE $details OR hops[at].conditional OR hops[at].skipped_by IS NOT NULL |
         [at, hops[at].skipped_by, hops[at].conditional, hops[at].probe, hops[at].line,
          CASE WHEN $details THEN hops[at].units END]]] AS marked
RETURN file.path AS path, file.kind AS kind, file.external AS external, file.role AS role, file.bytes AS bytes,
       file.dependents AS dependents, file.sources AS sources, file.variants AS variants,
       CASE WHEN $details OR file.kind = 'source' THEN file.units END AS units,
       [hop IN includes | endNode(hop).path] AS includes, [hop IN reaches | endNode(hop).path] AS reaches,
       marked[0] AS marked_includes, marked[1] AS marked_reaches
