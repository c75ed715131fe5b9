// What the graph knows of the build: its targets and tests, and what is missing from them.
// A loose test runs no known program. `folders` and `fixtures` pair a folder or a set-up test with its users.
// :param problems => ['unlisted-tests']
WITH COLLECT { MATCH (test:Test {graph: $graph}) WHERE NOT (test)-[:RUNS]->() RETURN test.name } AS loose
RETURN COUNT { (:Target {graph: $graph}) } AS targets,
       COUNT { (test:Test {graph: $graph}) WHERE test.pattern IS NULL } AS tests,
       COLLECT { MATCH (test:Test {graph: $graph}) RETURN DISTINCT test.runner } AS runners,
       COLLECT {
         MATCH (test:Test {graph: $graph}) WHERE test.pattern IS NOT NULL
         RETURN [test.name, test.pattern]
       } AS unlisted,
       size(loose) AS loose_tests,
       loose AS loose_test_names,
       COLLECT {
         MATCH (test:Test {graph: $graph})
         UNWIND test.folders AS folder
         WITH folder, collect(test.name) AS users
         RETURN [folder, users]
       } AS folders,
       COLLECT {
         MATCH (setup:Test {graph: $graph})-[:FEEDS]->(test:Test)
         WITH setup, collect(test.name) AS users
         RETURN [setup.name, users]
       } AS fixtures,
       NOT EXISTS { (test:Test {graph: $graph}) WHERE test.folders IS NULL } AS knows_folders,
       EXISTS { (:Input {graph: $graph, configures: true}) } AS knows_inputs,
       // The sources that the build compiles and the load left out, so that their includes are not known.
       COLLECT {
         MATCH (input:Input {graph: $graph})
         WHERE input.name =~ '(?i).*[.](c|cc|cpp|cxx|c[+][+]|cu|m|mm)'
           AND EXISTS { (input)-[:FEEDS]->(:Target) }
           AND NOT EXISTS { (:File {graph: $graph, path: input.path})<-[:COMPILES]-() }
         RETURN input.path AS path ORDER BY path
       } AS unread_sources,
       COLLECT {
         MATCH (gap:Problem {graph: $graph}) WHERE gap.problem IN $problems
         RETURN gap {.problem, .path, .detail} AS row ORDER BY row.path, row.detail
       } AS gaps
