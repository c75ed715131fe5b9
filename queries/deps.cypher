// Deps: what does this file pull in?
// The distance is null where the input does not show the route. Each variant of the build is searched apart.
// :param path => 'src/app/main.cpp'
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $path})
UNWIND coalesce(start.variants, [0]) AS variant
CALL {
  WITH start, variant
  MATCH route = (start)-[hops:INCLUDES*1..]->(file)
  WHERE all(hop IN hops WHERE variant = 0 OR NOT variant IN coalesce(hop.skipped_by, []))
  WITH file, min(length(route)) AS distance
  RETURN file, distance
  UNION ALL
  WITH g, start, variant
  WITH start, variant WHERE g.reaches > 0
  MATCH (start)-[hops:INCLUDES|REACHES*]->(file)
  WHERE all(hop IN hops WHERE variant = 0 OR NOT variant IN coalesce(hop.skipped_by, []))
  RETURN DISTINCT file, null AS distance
}
WITH g, file, min(distance) AS distance
WHERE file.path <> $path
RETURN file.path AS path, distance, file.external AS external, file.bytes AS bytes, NOT g.complete AS partial
ORDER BY distance, path
LIMIT $limit
