// Cycles: which groups of files include each other?
// The chain is a shortest round trip from the group's first file, and of those the first in order of paths.
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (file:File {graph: $graph}) WHERE file.cycle IS NOT NULL
WITH g, file ORDER BY file.path
WITH g, file.cycle AS cycle, collect(file.path) AS files, head(collect(file)) AS first
CALL {
  WITH cycle, first
  MATCH route = (first)<-[hops:INCLUDES|REACHES*0..]-(file) WHERE all(hop IN hops WHERE startNode(hop).cycle = cycle)
  WITH file, min(length(route)) AS distance ORDER BY distance, file.path
  WITH distance, collect({file: file, onward: [(file)-[:INCLUDES|REACHES]->(next) | next]}) AS layer
  ORDER BY distance
  WITH collect(layer) AS layers
  WITH layers, layers[0][0] AS origin
  WITH layers, origin,
       head([at IN range(1, size(layers) - 1) WHERE any(each IN layers[at] WHERE each.file IN origin.onward)]) AS far
  WITH origin, reverse(layers[..far + 1]) AS layers
  // Each step goes to the first file that is one nearer. Only a choice among several is noted, since copying
  // a long chain at each step would take quadratic time.
  WITH origin, layers, reduce(way = {last: origin, chosen: []}, layer IN layers |
    head([each IN layer WHERE each.file IN way.last.onward |
      {last: each, chosen: CASE size(layer) WHEN 1 THEN way.chosen ELSE way.chosen + each.file END}])).chosen AS chosen
  RETURN [origin.file.path]
         + [layer IN layers | head([each IN layer WHERE size(layer) = 1 OR each.file IN chosen]).file.path] AS chain
}
RETURN size(files) AS size, files, chain, NOT g.complete AS partial
ORDER BY files[0]
