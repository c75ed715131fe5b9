// Adjacency: every file with what it includes, for export
MATCH (file:File {graph: $graph})
RETURN file.path AS path, file.kind AS kind, file.external AS external, file.bytes AS bytes,
       COLLECT { MATCH (file)-[:INCLUDES]->(other) RETURN other.path ORDER BY other.path } AS includes,
       COLLECT { MATCH (file)-[:REACHES]->(other) RETURN other.path ORDER BY other.path } AS reaches
ORDER BY path
