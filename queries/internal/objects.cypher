// The object files of these units, or of all, each with the seconds of all the units that make it.
// :param units => [0]
// :param everything => false
CALL {
  UNWIND $units AS id
  MATCH (unit:Unit {graph: $graph, id: id})
  RETURN unit
  UNION
  MATCH (unit:Unit {graph: $graph}) WHERE $everything
  RETURN unit
}
MATCH (unit)-[:COMPILES]->(source)
WITH DISTINCT source, unit.object AS object
MATCH (source)<-[:COMPILES]-(maker:Unit) WHERE maker.object = object
WITH source, object, count(maker.seconds) AS timed, sum(maker.seconds) AS seconds
RETURN source.path AS source, object, CASE WHEN timed > 0 THEN seconds END AS seconds
