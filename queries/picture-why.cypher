// Picture of why (turn off "Connect result nodes"): the shortest include chains from one file to another
// With that setting on, Browser adds arrows that are on no such chain.
// At most limit chains. A Graph node in the picture means that the graph is incomplete.
// :param start => 'src/app/main.cpp'
// :param end => 'include/base/log.h'
// :param limit => 25
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $start}), (end:File {graph: $graph, path: $end})
WHERE $start <> $end
WITH g, start, end, coalesce(start.variants, [0]) AS every
// A chain counts only if one variant takes all of it. There can be millions, so only so many are sorted.
WITH g, COLLECT {
  WITH start, end, every WHERE size(every) = 1
  MATCH route = allShortestPaths((start)-[:INCLUDES|REACHES*]->(end))
  WHERE none(hop IN relationships(route) WHERE every[0] IN coalesce(hop.skipped_by, []))
  RETURN route LIMIT $limit + 1000
  UNION ALL
  // With several variants, one search carries them all. Each step lists, by file, the variants not yet there.
  // The search is explained in queries/__init__.py.
  WITH start, every WHERE size(every) > 1
  MATCH (start)-[:INCLUDES|REACHES*0..]->(file)
  WITH every, collect(DISTINCT file) AS files
  UNWIND range(0, size(files) - 1) AS at
  WITH every, at, files[at] AS near
  UNWIND [{file: near, at: at}] + [(near)-[hop:INCLUDES|REACHES]->(file) |
         {file: file, hop: {near: at, edge: hop,
                            skipped_by: [variant IN coalesce(hop.skipped_by, []) | variant]}}] AS part
  WITH every, part.file AS file, max(part.at) AS at, collect(part.hop) AS hops ORDER BY at
  WITH every, collect(file) AS files, collect(hops) AS hops
  WITH every, files, hops, reduce(
    steps = [[file IN files | every], [file IN files | CASE WHEN file.path = $start THEN [] ELSE every END]],
    step IN range(0, size(files)) | CASE WHEN steps[-1] IS NULL THEN steps
    WHEN steps[-1] = steps[-2] THEN steps + [null]
    ELSE steps + [[at IN range(0, size(files) - 1) | reduce(missing = steps[-1][at], hop IN hops[at] |
      CASE WHEN size(steps[-1][hop.near]) = size(steps[-2][hop.near]) THEN missing
      ELSE [variant IN missing WHERE variant IN hop.skipped_by OR variant IN steps[-1][hop.near]] END)]] END) AS steps
  // Then go back from the end. A chain keeps the variants that take all of it and also get to its first file.
  UNWIND [at IN range(0, size(files) - 1) WHERE files[at] = end AND size(steps[-2][at]) < size(every)] AS last
  UNWIND reduce(chains = [{at: last, variants: every, edges: []}],
    step IN reverse([step IN steps[1..-2] WHERE size(step[last]) = size(every)]) | COLLECT {
      UNWIND chains AS chain
      UNWIND hops[chain.at] AS hop
      WITH chain, hop,
           [variant IN chain.variants WHERE NOT (variant IN hop.skipped_by OR variant IN step[hop.near])] AS variants
      WHERE variants <> []
      RETURN {at: hop.near, variants: variants, edges: chain.edges + hop.edge} LIMIT $limit + 1000 }) AS found
  MATCH route = shortestPath((start)-[:INCLUDES|REACHES*]->(end))
  WHERE all(hop IN relationships(route) WHERE hop IN found.edges)
  RETURN route
} AS routes
UNWIND CASE WHEN routes = [] THEN [null] ELSE routes END AS route
WITH DISTINCT g, route
RETURN route, NOT g.complete AS partial, CASE WHEN NOT g.complete THEN g END AS warning,
       CASE WHEN route IS NULL THEN 'No chain of includes leads from the one to the other.'
       ELSE 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
ORDER BY [file IN nodes(route) | file.path]
LIMIT $limit
