// Diff: which includes were added or removed since another graph?
// :param old => 'before'
// :param limit => 1000
MATCH (g:Graph) WHERE g.name IN [$graph, $old] AND g.incgraph_load IS NOT NULL
WITH NOT min(g.complete) AS partial
UNWIND [['added', $graph, $old], ['removed', $old, $graph]] AS side
MATCH (includer:File {graph: side[1]})
OPTIONAL MATCH (twin:File {graph: side[2], path: includer.path})
WITH partial, side, includer, COLLECT { MATCH (twin)-[:INCLUDES]->(other) RETURN other.path } AS shared
MATCH (includer)-[include:INCLUDES]->(included) WHERE NOT included.path IN shared
RETURN side[0] AS change, includer.path AS from, included.path AS to, include.line AS line, partial
ORDER BY from, to
LIMIT $limit
