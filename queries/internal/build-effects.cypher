// What the build makes or runs again after these units and inputs, or after a change to its plan.
// :param units => [0]
// :param inputs => []
// :param everything => false
CALL {
  UNWIND $units AS id
  MATCH (:Unit {graph: $graph, id: id})-[:LINKED_INTO|FEEDS]->(first)
  RETURN first
  UNION
  MATCH (input:Input {graph: $graph})-[:FEEDS]->(first) WHERE input.path IN $inputs
  RETURN first
  UNION
  MATCH (first:Target|Test {graph: $graph}) WHERE $everything
  RETURN first
}
MATCH (first)-[:LINKED_INTO|FEEDS*0..]->(part)
WITH DISTINCT part
RETURN [label IN ['Unit', 'Target', 'Test', 'File'] WHERE label IN labels(part)][0] AS label,
       part {.id, .source, .object, .seconds, .name, .type, .default, .output, .path} AS part,
       [(test:Test)-[:RUNS]->(part) | test.name] AS tests
