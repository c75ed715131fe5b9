// Adjacency: every file with what it includes, for export
MATCH (file:File {graph: $graph})
RETURN file.path AS path, file.kind AS kind, file.external AS external, file.bytes AS bytes,
       [(file)-[:INCLUDES]->(included) | included.path] AS includes,
       [(file)-[:REACHES]->(reached) | reached.path] AS reaches
ORDER BY path
