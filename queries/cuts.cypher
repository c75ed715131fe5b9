// Cuts: which include lines save most when removed?
// saved_files stands in for saved_bytes on a graph without sizes.
// sources: how many would shrink. A source's own header (a.cpp, a.h) comes last unless own_headers is true.
// unconditional_bytes: in a scan, what is left of the saving if no conditional include is taken, where that is less.
// :param own_headers => false
// :param external => false
// :param limit => 20
MATCH (g:Graph {name: $graph, costs: false})
RETURN 'Costs are not computed yet. Run: incgraph cuts' AS from, null AS to, null AS line, null AS saved_bytes,
       null AS saved_files, null AS sources, null AS lines, null AS conditional, null AS forced,
       null AS own_header, null AS unconditional_bytes, null AS saved_seconds, null AS estimated_seconds,
       NOT g.complete AS partial
UNION ALL
MATCH (g:Graph {name: $graph, costs: true})
MATCH (includer:File {graph: $graph})-[include:INCLUDES]->(included)
WHERE include.saved_bytes > 0 AND ($external OR NOT includer.external)
WITH g, includer, include, included,
     includer.kind = 'source' AND included.kind = 'header' AND NOT included.external
       AND split(includer.name, '.')[..-1] = split(included.name, '.')[..-1] AS own_header
ORDER BY own_header AND NOT $own_headers, include.saved_bytes DESC, includer.path, included.path
LIMIT $limit
RETURN includer.path AS from, included.path AS to, include.line AS line,
       CASE WHEN g.unsized < g.files THEN include.saved_bytes END AS saved_bytes,
       CASE WHEN g.unsized = g.files THEN include.saved_bytes END AS saved_files, include.sources AS sources,
       coalesce(include.lines, [line IN [include.line] WHERE line IS NOT NULL]) AS lines,
       include.conditional AS conditional, coalesce(include.forced, false) AS forced, own_header,
       include.unconditional_bytes AS unconditional_bytes, include.saved_seconds AS saved_seconds,
       include.estimated_seconds AS estimated_seconds, NOT g.complete AS partial
