// Diff: which includes were added or removed since another graph?
// :param old => 'before'
// :param limit => 1000
WITH $old AS name WHERE NOT EXISTS { MATCH (g:Graph {name: name}) WHERE g.incgraph_load IS NOT NULL }
RETURN 'There is no graph named ' + name AS change, null AS from, null AS to, null AS line, null AS partial
UNION ALL
MATCH (g:Graph {name: $graph}), (old:Graph {name: $old})
WHERE g.incgraph_load IS NOT NULL AND old.incgraph_load IS NOT NULL
WITH NOT (g.complete AND old.complete) AS partial
UNWIND [['added', $graph, $old], ['removed', $old, $graph]] AS side
MATCH (includer:File {graph: side[1]})
OPTIONAL MATCH (twin:File {graph: side[2], path: includer.path})
WITH partial, side, includer, COLLECT { MATCH (twin)-[:INCLUDES]->(other) RETURN other.path } AS shared
MATCH (includer)-[include:INCLUDES]->(included) WHERE NOT included.path IN shared
RETURN side[0] AS change, includer.path AS from, included.path AS to, include.line AS line, partial
ORDER BY from, to
LIMIT $limit
