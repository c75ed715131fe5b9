// Neighbourhood: which files include this one, and which does it include, nearest first?
// A route that the input does not show counts as one hop.
// :param path => 'include/base/log.h'
// :param includers => true
// :param includes => true
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  MATCH (start:File {graph: $graph, path: $path}) WHERE $includers
  UNWIND [0] + coalesce(start.variants, []) AS variant
  CALL {
    // A subquery, so that the server holds one search at a time.
    WITH start, variant
    MATCH route = (start)<-[steps:INCLUDES|REACHES*1..]-(file)
    WHERE all(hop IN steps WHERE variant = 0 OR NOT variant IN coalesce(hop.skipped_by, []))
    RETURN file, min(length(route)) AS hops
  }
  WITH variant, file, hops WHERE variant IN coalesce(file.variants, [0])
  RETURN file, hops
  UNION ALL
  MATCH (start:File {graph: $graph, path: $path}) WHERE $includes
  UNWIND coalesce(start.variants, [0]) AS variant
  MATCH route = (start)-[steps:INCLUDES|REACHES*1..]->(file)
  WHERE all(hop IN steps WHERE variant = 0 OR NOT variant IN coalesce(hop.skipped_by, []))
  WITH file, min(length(route)) AS hops
  RETURN file, hops
}
WITH g, file, min(hops) AS hops
WHERE file.path <> $path
RETURN file.path AS path, hops, NOT g.complete AS partial
ORDER BY hops, path
