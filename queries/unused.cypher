// Unused: which of the project's headers does no source reach?
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (header:Header {graph: $graph, sources: 0})
RETURN header.path AS path, header.direct AS direct, header.bytes AS bytes, NOT g.complete AS partial
ORDER BY path
LIMIT $limit
