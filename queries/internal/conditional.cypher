// Conditional: does any include lie under a condition?
RETURN EXISTS { MATCH (:File {graph: $graph})-[:INCLUDES {conditional: true}]->() } AS found
