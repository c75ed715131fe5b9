// Units: which units are compiled again when these files change, and how long did each take?
// A changed source counts for its own units. The seconds are null where the build left no record.
// :param paths => ['include/base/log.h']
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths
  UNWIND range(0, size(coalesce(changed.units, [])) - 2, 2) AS at
  WITH DISTINCT changed.units[at] AS first, changed.units[at + 1] AS last
  MATCH (unit:Unit {graph: $graph}) WHERE first <= unit.id <= last
  RETURN DISTINCT unit
  UNION ALL
  // A scan does not know what each unit opens, so any route counts.
  MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths AND changed.units IS NULL
  MATCH (changed)<-[:INCLUDES|REACHES*0..]-(file)
  WITH DISTINCT file
  MATCH (file)<-[:COMPILES]-(unit)
  RETURN unit
}
RETURN unit.id AS id, unit.source AS source, unit.object AS object, unit.seconds AS seconds,
       NOT g.complete AS partial
ORDER BY source, object, id
LIMIT $limit
