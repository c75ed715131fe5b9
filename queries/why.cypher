// Why: a shortest include chain from one file to another, a row for each hop
// A chain of direct includes is preferred. Failing that, the evidence "reaches" marks a hop by an unknown route.
// :param start => 'src/app/main.cpp'
// :param end => 'include/base/log.h'
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $start}), (end:File {graph: $graph, path: $end})
WHERE $start <> $end
OPTIONAL MATCH shown = shortestPath((start)-[:INCLUDES*]->(end))
OPTIONAL MATCH known = shortestPath((start)-[:INCLUDES|REACHES*]->(end))
UNWIND relationships(coalesce(shown, known)) AS hop
RETURN startNode(hop).path AS from, endNode(hop).path AS to, hop.line AS line,
       coalesce(hop.evidence, 'reaches') AS evidence, hop.conditional AS conditional, hop.forced AS forced,
       NOT g.complete AS partial
