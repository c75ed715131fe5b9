// Why, in full: every include on some route from one file to another
// A route leaves the first file once and stops at the second. Nearest to the first file comes first.
// One variant of the build takes the whole of each route.
// :param start => 'src/app/main.cpp'
// :param end => 'include/base/log.h'
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $start}), (end:File {graph: $graph, path: $end})
WHERE $start <> $end
UNWIND [variant IN coalesce(start.variants, [0])
        WHERE variant = 0 OR end.kind = 'source' OR variant IN end.variants] AS variant
CALL {
  WITH end, variant
  MATCH (end)<-[hops:INCLUDES|REACHES*0..]-(file)
  WHERE none(hop IN hops WHERE endNode(hop).path = $start OR variant IN coalesce(hop.skipped_by, []))
  WITH DISTINCT file WHERE file.path <> $start
  RETURN file, null AS distance, true AS leads_on
  UNION ALL
  WITH start, variant
  MATCH route = (start)-[hops:INCLUDES|REACHES*0..]->(file)
  WHERE none(hop IN hops WHERE endNode(hop).path = $end OR variant IN coalesce(hop.skipped_by, []))
  WITH file, min(length(route)) AS distance
  RETURN file, distance, null AS leads_on
}
WITH g, variant, file, min(distance) AS distance, max(leads_on) AS leads_on
WHERE (distance IS NOT NULL AND leads_on) OR file.path IN [$start, $end]
// Each edge is met from both of its ends, and kept if both are on a route.
CALL {
  WITH file, distance
  MATCH (file)-[hop:INCLUDES|REACHES]->() WHERE file.path <> $end RETURN hop, distance AS step
  UNION ALL
  WITH file
  MATCH (file)<-[hop:INCLUDES|REACHES]-() WHERE file.path <> $start RETURN hop, null AS step
}
WITH g, variant, hop, count(*) AS ends, min(step) AS step
WHERE ends = 2 AND NOT variant IN coalesce(hop.skipped_by, [])
WITH g, hop, min(step) AS step
RETURN startNode(hop).path AS from, endNode(hop).path AS to, hop.line AS line,
       coalesce(hop.evidence, 'reaches') AS evidence, hop.conditional AS conditional, hop.forced AS forced,
       hop.by_ending AS by_ending, hop.probe AS probe, NOT g.complete AS partial
ORDER BY step, from, to, evidence
