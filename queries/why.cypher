// Why: a shortest include chain from one file to another, a row for each hop
// A chain of direct includes is preferred. Failing that, the evidence "reaches" marks a hop by an unknown route.
// One variant of the build takes the whole chain. Of equally short ones, it is the first in order of paths.
// :param start => 'src/app/main.cpp'
// :param end => 'include/base/log.h'
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $start}), (end:File {graph: $graph, path: $end})
WHERE $start <> $end
UNWIND coalesce(start.variants, [0]) AS variant
UNWIND CASE WHEN g.reaches > 0 THEN [['INCLUDES'], ['INCLUDES', 'REACHES']] ELSE [['INCLUDES']] END AS types
CALL {
  WITH start, end, variant, types
  MATCH route = (start)-[hops:INCLUDES|REACHES*0..]->(file)
  WHERE all(hop IN hops WHERE type(hop) IN types AND NOT variant IN coalesce(hop.skipped_by, []))
  WITH end, variant, types, file, min(length(route)) AS distance ORDER BY distance, file.path
  WITH end, variant, types, collect({file: file, distance: distance}) AS found,
       min(CASE WHEN file = end THEN distance END) AS length
  UNWIND [each IN found WHERE each.distance < length] AS each
  WITH end, variant, types, each.file AS file, each.distance AS distance
  WITH end, distance, collect({file: file, onward: [(file)-[hop:INCLUDES|REACHES]->(next)
         WHERE type(hop) IN types AND NOT variant IN coalesce(hop.skipped_by, []) | next]}) AS layer
  ORDER BY distance DESC
  WITH end, collect(layer) AS layers
  // From the end backwards, each file of a layer joins the first way that it can. A way notes only the files
  // that it chose among several, since copying a long chain at each step would take quadratic time.
  WITH end, layers, reduce(ways = [{file: end, chosen: []}], layer IN layers |
    [joined IN [each IN layer | head([way IN ways WHERE way.file IN each.onward |
      {file: each.file, chosen: CASE size(layer) WHEN 1 THEN way.chosen ELSE way.chosen + each.file END}])]
     WHERE joined IS NOT NULL])[0].chosen AS chosen
  RETURN [layer IN reverse(layers) | head([each IN layer WHERE size(layer) = 1 OR each.file IN chosen]).file] + end
         AS chain
}
WITH g, variant, [at IN range(1, size(chain) - 1) | [at, chain[at - 1], chain[at]]] AS steps
ORDER BY size(types), size(steps), [step IN steps | step[2].path], variant
LIMIT 1
UNWIND steps AS each
WITH g, variant, each[0] AS step, each[1] AS includer, each[2] AS included
MATCH (includer)-[hop:INCLUDES|REACHES]->(included) WHERE NOT variant IN coalesce(hop.skipped_by, [])
WITH g, step, collect(hop) AS hops
WITH g, step, head([hop IN hops WHERE size(hops) = 1 OR type(hop) = 'INCLUDES']) AS hop
RETURN startNode(hop).path AS from, endNode(hop).path AS to, hop.line AS line,
       coalesce(hop.evidence, 'reaches') AS evidence, hop.conditional AS conditional, hop.forced AS forced,
       hop.by_ending AS by_ending, hop.probe AS probe, NOT g.complete AS partial
ORDER BY step
