// Forbidden routes in full: if these files reach any of those, what lies below them, and what does each include?
// No route passes through a file of "avoid". An item of hops is [path, line, the variants that skip it].
// :param starts => ['src/app/main.cpp']
// :param ends => ['include/base/log.h']
// :param avoid => []
MATCH (start:File {graph: $graph}) WHERE start.path IN $starts
MATCH (start)-[hops:INCLUDES|REACHES*0..]->(file) WHERE none(hop IN hops WHERE endNode(hop).path IN $avoid)
WITH DISTINCT file
WITH collect(file) AS below
// As a rule no route arrives, and nothing is sent.
WHERE any(file IN below WHERE EXISTS { (file)-[:INCLUDES|REACHES]->(end) WHERE end.path IN $ends })
UNWIND below AS file
RETURN file.path AS path, file.variants AS variants,
       [(file)-[hop:INCLUDES|REACHES]->(included) | [included.path, hop.line, hop.skipped_by]] AS hops
ORDER BY path
