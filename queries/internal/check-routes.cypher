// Forbidden routes: which of these files reach which of those, and by which shortest chain?
// No chain passes through a file of "avoid", though it may start or end at one.
// :param starts => ['src/app/main.cpp']
// :param ends => ['include/base/log.h']
// :param avoid => []
MATCH (end:File {graph: $graph}) WHERE end.path IN $ends
MATCH (end)<-[hops:INCLUDES|REACHES*0..]-(second) WHERE none(hop IN hops WHERE startNode(hop).path IN $avoid)
WITH DISTINCT end, second
CALL {
  WITH end, second
  MATCH (second)<-[:INCLUDES|REACHES]-(start) WHERE start.path IN $starts AND start <> end
  RETURN start
}
WITH DISTINCT start, end
MATCH chain = shortestPath((start)-[:INCLUDES|REACHES*]->(end))
WHERE all(file IN nodes(chain) WHERE file = start OR file = end OR NOT file.path IN $avoid)
RETURN [file IN nodes(chain) | file.path] AS files, [hop IN relationships(chain) | hop.line] AS lines
ORDER BY files[0], files[-1]
