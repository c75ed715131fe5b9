// Page targets: every target with those that it is linked into and the tests that run it, for the report page
MATCH (target:Target {graph: $graph}) WHERE target.incgraph_load IS NOT NULL
RETURN target.name AS name, target.type AS type, [(target)-[:LINKED_INTO]->(next) | next.name] AS into,
       [(test)-[:RUNS]->(target) | test.name] AS tests
ORDER BY name
