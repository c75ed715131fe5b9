// Picture of the project: its most shared files, and the includes among them
// Up to the limit; left_out counts the rest. A Graph node in the picture means that it is partial.
// :param limit => 50
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (file:File {graph: $graph, external: false})
WITH g, file ORDER BY file.dependents DESC, file.path LIMIT $limit
WITH g, collect(file) AS files, g.files - g.externals - count(file) AS left_out
UNWIND files AS file
RETURN file.path AS path, file,
       [route = (file)-[:INCLUDES|REACHES]->(included) WHERE included IN files | route] AS includes,
       left_out, NOT g.complete AS partial, CASE WHEN left_out > 0 OR NOT g.complete THEN g END AS warning
