// What the graph knows of the build: how many targets and tests, and what is missing from them.
// :param problems => ['unlisted-tests']
RETURN COUNT { (:Target {graph: $graph}) } AS targets,
       COUNT { (test:Test {graph: $graph}) WHERE test.pattern IS NULL } AS tests,
       COLLECT {
         MATCH (test:Test {graph: $graph}) WHERE test.pattern IS NOT NULL
         RETURN [test.name, test.pattern]
       } AS unlisted,
       COUNT { (test:Test {graph: $graph}) WHERE NOT (test)-[:RUNS]->() } AS loose_tests,
       EXISTS { (:Input {graph: $graph, configures: true}) } AS knows_inputs,
       COLLECT {
         MATCH (gap:Problem {graph: $graph}) WHERE gap.problem IN $problems
         RETURN gap {.problem, .path, .detail} AS row ORDER BY row.path, row.detail
       } AS gaps
