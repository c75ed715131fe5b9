// Edges to check: which files does a rule concern, and which edges leave them?
// It only narrows the graph down, and Python decides the rule. A rule fills the lists of one of the branches.
// An item of edges is [path, whether it is a direct include, the variants that skip it, line, whether it is a probe].
// :param starts => ['src/app/main.cpp']
// :param ends => ['include/base/log.h']
// :param avoid => []
// :param includers => []
// :param included => []
// :param below => []
CALL {
  // The starts that reach an end without passing through a file to avoid, and the files below those starts.
  MATCH (end:File {graph: $graph}) WHERE end.path IN $ends
  MATCH (end)<-[hops:INCLUDES|REACHES*0..]-(second) WHERE none(hop IN hops WHERE startNode(hop).path IN $avoid)
  WITH DISTINCT second
  MATCH (second)<-[:INCLUDES|REACHES]-(start) WHERE start.path IN $starts
  WITH DISTINCT start
  MATCH (start)-[hops:INCLUDES|REACHES*0..]->(file) WHERE none(hop IN hops WHERE endNode(hop).path IN $avoid)
  RETURN DISTINCT file
  UNION ALL
  // The includers that have an edge to one of the included.
  MATCH (file:File {graph: $graph}) WHERE file.path IN $includers
  MATCH (file)-[:INCLUDES|REACHES]->(next) WHERE next.path IN $included
  RETURN DISTINCT file
  UNION ALL
  // These files and all their transitive includes.
  MATCH (top:File {graph: $graph}) WHERE top.path IN $below
  MATCH (top)-[:INCLUDES|REACHES*0..]->(file)
  RETURN DISTINCT file
}
RETURN file.path AS path,
       CASE WHEN file.path IN $starts OR file.path IN $below THEN file.variants END AS variants,
       [(file)-[hop:INCLUDES|REACHES]->(next) |
         [next.path, type(hop) = 'INCLUDES', hop.skipped_by, hop.line, hop.probe IS NOT NULL]] AS edges
