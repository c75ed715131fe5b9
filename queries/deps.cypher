// Deps: what does this file pull in?
// The distance is null where the input does not show the route.
// :param path => 'src/app/main.cpp'
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  MATCH route = (:File {graph: $graph, path: $path})-[:INCLUDES*1..]->(file)
  WITH file, min(length(route)) AS distance
  RETURN file, distance
  UNION ALL
  WITH g
  MATCH (start:File {graph: $graph, path: $path}) WHERE g.reaches > 0
  MATCH (start)-[:INCLUDES|REACHES*]->(file)
  RETURN DISTINCT file, null AS distance
}
WITH g, file, min(distance) AS distance
WHERE file.path <> $path
RETURN file.path AS path, distance, file.external AS external, file.bytes AS bytes, NOT g.complete AS partial
ORDER BY distance, path
LIMIT $limit
