// Picture of why (turn off "Connect result nodes"): the shortest include chains from one file to another
// With that setting on, Browser adds arrows that are on no such chain.
// At most limit chains. A Graph node in the picture means that the graph is incomplete.
// :param start => 'src/app/main.cpp'
// :param end => 'include/base/log.h'
// :param limit => 25
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $start}), (end:File {graph: $graph, path: $end})
WHERE $start <> $end
// A chain counts only if the units of one variant take all of it.
UNWIND coalesce(start.variants, [0]) AS variant
OPTIONAL MATCH one = shortestPath((start)-[:INCLUDES|REACHES*]->(end))
WHERE none(hop IN relationships(one) WHERE variant IN coalesce(hop.skipped_by, []))
WITH g, start, end, length(one) AS hops, collect(variant) AS variants ORDER BY hops LIMIT 1
UNWIND variants AS variant
OPTIONAL MATCH route = allShortestPaths((start)-[:INCLUDES|REACHES*]->(end))
WHERE none(hop IN relationships(route) WHERE variant IN coalesce(hop.skipped_by, []))
// There can be millions, so only so many are sorted.
WITH DISTINCT g, route LIMIT $limit + 1000
RETURN route, NOT g.complete AS partial, CASE WHEN NOT g.complete THEN g END AS warning,
       CASE WHEN route IS NULL THEN 'No chain of includes leads from the one to the other.'
       ELSE 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
ORDER BY [file IN nodes(route) | file.path]
LIMIT $limit
