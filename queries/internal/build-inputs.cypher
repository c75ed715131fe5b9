// The build's inputs of these names, with the files that are generated from each.
// :param names => ['CMakeLists.txt']
MATCH (input:Input {graph: $graph}) WHERE input.name IN $names
RETURN input.path AS path, input.configures AS configures,
       [(input)-[:FEEDS]->(file:File) | file {.path, .kind, .external, .targets, .objects}] AS generates
ORDER BY path
