// Forbidden routes: which of these files reach which of those, and by which shortest chain?
// No chain passes through a file of "avoid", though it may start or end at one.
// :param starts => ['src/app/main.cpp']
// :param ends => ['include/base/log.h']
// :param avoid => []
MATCH (end:File {graph: $graph}) WHERE end.path IN $ends
UNWIND [0] + coalesce(end.variants, []) AS variant
MATCH (end)<-[hops:INCLUDES|REACHES*0..]-(second)
WHERE none(hop IN hops WHERE startNode(hop).path IN $avoid OR variant IN coalesce(hop.skipped_by, []))
WITH DISTINCT end, second, variant
UNWIND COLLECT {
  MATCH (second)<-[hop:INCLUDES|REACHES]-(start) WHERE start.path IN $starts AND start <> end
    AND variant IN coalesce(start.variants, [0]) AND NOT variant IN coalesce(hop.skipped_by, [])
  RETURN start
} AS start
WITH DISTINCT start, end, variant
MATCH chain = shortestPath((start)-[:INCLUDES|REACHES*]->(end))
WHERE all(file IN nodes(chain) WHERE file = start OR file = end OR NOT file.path IN $avoid)
  AND none(hop IN relationships(chain) WHERE variant IN coalesce(hop.skipped_by, []))
WITH start, end, chain ORDER BY length(chain)
WITH start, end, collect(chain)[0] AS chain
RETURN [file IN nodes(chain) | file.path] AS files, [hop IN relationships(chain) | hop.line] AS lines
ORDER BY files[0], files[-1]
