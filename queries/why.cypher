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
  // From the end backwards, each file of a layer keeps the first chain that it can join.
  RETURN reduce(chains = [[end]], layer IN layers |
    [joined IN [each IN layer | head([chain IN chains WHERE chain[0] IN each.onward | [each.file] + chain])]
     WHERE joined IS NOT NULL])[0] AS chain
}
WITH g, variant, [file IN chain | file] AS chain ORDER BY size(types), size(chain), [file IN chain | file.path], variant
LIMIT 1
UNWIND range(1, size(chain) - 1) AS step
WITH g, variant, step, chain[step - 1] AS includer, chain[step] AS included
MATCH (includer)-[hop:INCLUDES|REACHES]->(included) WHERE NOT variant IN coalesce(hop.skipped_by, [])
WITH g, step, hop ORDER BY step, type(hop)
WITH g, step, head(collect(hop)) AS hop
RETURN startNode(hop).path AS from, endNode(hop).path AS to, hop.line AS line,
       coalesce(hop.evidence, 'reaches') AS evidence, hop.conditional AS conditional, hop.forced AS forced,
       hop.by_ending AS by_ending, NOT g.complete AS partial
ORDER BY step
