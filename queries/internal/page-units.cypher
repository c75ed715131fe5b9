// Page units: every unit with the targets that it is linked into, for the report page
MATCH (unit:Unit {graph: $graph}) WHERE unit.incgraph_load IS NOT NULL
RETURN unit.source AS source, unit.seconds AS seconds,
       [(unit)-[:LINKED_INTO]->(target) | target.name] AS targets
ORDER BY unit.id
