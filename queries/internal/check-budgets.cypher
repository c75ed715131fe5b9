// Budgets: how widely is each of these files shared, and how much does it pull in?
// deps and expanded take a search from each file, so they are counted only if "weigh" is true.
// :param paths => ['include/base/log.h']
// :param weigh => true
MATCH (file:File {graph: $graph}) WHERE file.path IN $paths
CALL {
  WITH file
  WITH file WHERE $weigh
  UNWIND coalesce(file.variants, [0]) AS variant
  MATCH (file)-[hops:INCLUDES|REACHES*]->(reached)
  WHERE none(hop IN hops WHERE variant IN coalesce(hop.skipped_by, []))
  WITH DISTINCT file, reached WHERE reached <> file
  RETURN count(reached) AS deps, sum(reached.bytes) AS pulled
}
RETURN file.path AS path, file.dependents AS dependents, file.sources AS sources, file.direct AS direct,
       file.cost AS cost, deps, coalesce(file.bytes, 0) + pulled AS expanded
ORDER BY path
