// Impact: which files include these, directly or not?
// The distance is null where the input does not show the route.
// :param paths => ['include/base/log.h']
// :param sources_only => false
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  // Aggregate before filtering, so that the search stays breadth-first.
  MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths
  MATCH route = (changed)<-[:INCLUDES*1..]-(file)
  WITH file, min(length(route)) AS distance
  RETURN file, distance
  UNION ALL
  WITH g
  MATCH (changed:File {graph: $graph}) WHERE g.reaches > 0 AND changed.path IN $paths
  MATCH (changed)<-[:INCLUDES|REACHES*]-(file)
  RETURN DISTINCT file, null AS distance
}
WITH g, file, min(distance) AS distance
WHERE NOT file.path IN $paths AND (NOT $sources_only OR file.kind = 'source')
RETURN file.path AS path, file.kind AS kind, distance, file.targets AS targets, file.objects AS objects,
       file.external AS external, NOT g.complete AS partial
ORDER BY distance, path
LIMIT $limit
