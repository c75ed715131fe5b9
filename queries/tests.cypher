// Tests: which tests run a program that is linked again when these sources or headers change?
// `incgraph impact` also follows generated headers, the files that the build system reads, and tests' folders.
// :param paths => ['include/base/log.h']
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths
  UNWIND range(0, size(coalesce(changed.units, [])) - 2, 2) AS at
  UNWIND range(changed.units[at], changed.units[at + 1]) AS id
  MATCH (:Unit {graph: $graph, id: id})-[:LINKED_INTO|FEEDS]->(first)
  RETURN first
  UNION
  // A scan does not know what each unit opens, so any route counts.
  MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths AND changed.units IS NULL
  MATCH (changed)<-[:INCLUDES|REACHES*0..]-(file)
  WITH DISTINCT file
  MATCH (file)<-[:COMPILES]-(:Unit)-[:LINKED_INTO|FEEDS]->(first)
  RETURN first
}
MATCH (first)-[:LINKED_INTO|FEEDS*0..]->(target)
WITH DISTINCT g, target
MATCH (test:Test)-[:RUNS]->(target)
WITH g, test, target.name AS name ORDER BY name
RETURN test.name AS test, collect(name) AS runs, NOT g.complete AS partial
ORDER BY test
LIMIT $limit
