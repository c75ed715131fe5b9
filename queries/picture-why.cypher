// Picture of why: the shortest include chains from one file to another
// At most limit chains. A Graph node in the picture means that the graph is incomplete.
// :param start => 'src/app/main.cpp'
// :param end => 'include/base/log.h'
// :param limit => 25
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $start}), (end:File {graph: $graph, path: $end})
WHERE $start <> $end
OPTIONAL MATCH route = allShortestPaths((start)-[:INCLUDES|REACHES*]->(end))
WITH g, route WHERE route IS NOT NULL OR NOT g.complete
RETURN route, NOT g.complete AS partial, CASE WHEN NOT g.complete THEN g END AS warning
LIMIT $limit
