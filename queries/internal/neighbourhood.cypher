// Neighbourhood: which files include this one, and which does it include, nearest first?
// A route that the input does not show counts as one hop. It is for a graph of one variant.
// :param path => 'include/base/log.h'
// :param includers => true
// :param includes => true
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  MATCH (start:File {graph: $graph, path: $path}) WHERE $includers
  MATCH route = (start)<-[:INCLUDES|REACHES*1..]-(file)
  RETURN file, min(length(route)) AS hops
  UNION ALL
  MATCH (start:File {graph: $graph, path: $path}) WHERE $includes
  MATCH route = (start)-[:INCLUDES|REACHES*1..]->(file)
  RETURN file, min(length(route)) AS hops
}
WITH g, file, min(hops) AS hops
WHERE file.path <> $path
RETURN file.path AS path, hops, NOT g.complete AS partial
ORDER BY hops, path
