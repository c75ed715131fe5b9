// Forbidden routes in full: which of these files reach one of those, and what lies below them?
// No route passes through a file of "avoid". An item of hops is [path, line, the variants that skip it].
// :param starts => ['src/app/main.cpp']
// :param ends => ['include/base/log.h']
// :param avoid => []
MATCH (end:File {graph: $graph}) WHERE end.path IN $ends
MATCH (end)<-[hops:INCLUDES|REACHES*0..]-(second) WHERE none(hop IN hops WHERE startNode(hop).path IN $avoid)
WITH DISTINCT second
MATCH (second)<-[:INCLUDES|REACHES]-(start) WHERE start.path IN $starts
WITH DISTINCT start
MATCH (start)-[hops:INCLUDES|REACHES*0..]->(file) WHERE none(hop IN hops WHERE endNode(hop).path IN $avoid)
WITH DISTINCT file
RETURN file.path AS path, CASE WHEN file.path IN $starts THEN file.variants END AS variants,
       [(file)-[hop:INCLUDES|REACHES]->(included) WHERE hop.probe IS NULL |
         [included.path, hop.line, hop.skipped_by]] AS hops
ORDER BY path
