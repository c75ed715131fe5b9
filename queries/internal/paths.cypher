// Paths: every file of the graph
MATCH (file:File {graph: $graph})
RETURN file.path AS path, file.kind AS kind, file.external AS external
ORDER BY path
