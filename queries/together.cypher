// Together: which headers change in the same commits, although neither includes the other?
// It needs `incgraph history`. A commit that changes more than `largest` headers is a sweep, and does not count.
// share: the commits that change both, over those that change either.
// :param least => 2
// :param largest => 30
// :param limit => 20
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (step:Commit {graph: $graph})-[:CHANGED]->(header:Header)
WITH g, step, collect(header) AS headers WHERE size(headers) <= $largest
UNWIND headers AS one
UNWIND headers AS other
WITH g, one, other WHERE one.path < other.path
WITH g, one, other, count(*) AS commits WHERE commits >= $least
WITH g, one, other, commits
WHERE NOT EXISTS { MATCH shortestPath((one)-[:INCLUDES|REACHES*]->(other)) }
  AND NOT EXISTS { MATCH shortestPath((other)-[:INCLUDES|REACHES*]->(one)) }
WITH g, one, other, commits,
     COUNT { (:Commit)-[:CHANGED]->(one) } + COUNT { (:Commit)-[:CHANGED]->(other) } - commits AS either
RETURN one.path AS path, other.path AS other, commits, round(1.0 * commits / either, 4) AS share,
       NOT g.complete AS partial
ORDER BY commits DESC, share DESC, path, other
LIMIT $limit
