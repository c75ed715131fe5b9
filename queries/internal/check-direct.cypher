// Forbidden includes: which of these files include which of those directly?
// :param starts => ['src/app/main.cpp']
// :param ends => ['include/base/log.h', 'include/net/upload.h']
MATCH (includer:File {graph: $graph}) WHERE includer.path IN $starts
MATCH (includer)-[include:INCLUDES]->(included) WHERE included.path IN $ends AND include.probe IS NULL
RETURN [includer.path, included.path] AS files, [include.line] AS lines
ORDER BY files
