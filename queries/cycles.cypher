// Cycles: which groups of files include each other?
// The chain is a shortest round trip from the group's first file.
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (file:File {graph: $graph}) WHERE file.cycle IS NOT NULL
WITH g, file ORDER BY file.path
WITH g, file.cycle AS cycle, collect(file.path) AS files, head(collect(file)) AS first
CALL {
  WITH cycle, first
  MATCH (first)-[:INCLUDES|REACHES]->(next {cycle: cycle})
  MATCH back = shortestPath((next)-[:INCLUDES|REACHES*]->(first))
  RETURN back ORDER BY length(back), next.path LIMIT 1
}
RETURN size(files) AS size, files, [first.path] + [file IN nodes(back) | file.path] AS chain,
       NOT g.complete AS partial
ORDER BY files[0]
