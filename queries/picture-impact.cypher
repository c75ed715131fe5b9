// Picture of impact: what does a change to this file touch?
// The nearest files, up to the limit; left_out counts the rest. A Graph node in the picture means that it is partial.
// :param path => 'include/base/log.h'
// :param limit => 50
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (changed:File {graph: $graph, path: $path})
CALL {
  WITH g, changed
  WITH changed WHERE coalesce(g.variants, 1) = 1
  MATCH route = (changed)<-[:INCLUDES|REACHES*0..]-(file)
  WITH file, min(length(route)) AS distance
  RETURN file, distance, [] AS foreign
  UNION ALL
  // With several variants, one search carries them all. Each step lists, by file, the variants not yet there.
  // The search is explained in queries/__init__.py.
  WITH g, changed
  WITH changed, range(0, g.variants - 1) AS every WHERE g.variants > 1
  MATCH (changed)<-[:INCLUDES|REACHES*0..]-(file)
  WITH every, collect(DISTINCT file) AS files
  UNWIND range(0, size(files) - 1) AS at
  WITH every, at, files[at] AS near
  UNWIND [{file: near, at: at}] + [(near)<-[hop:INCLUDES|REACHES]-(file) |
         {file: file, hop: {near: at, edge: hop,
                            skipped_by: [variant IN coalesce(hop.skipped_by, []) | variant]}}] AS part
  WITH every, part.file AS file, max(part.at) AS at, collect(part.hop) AS hops ORDER BY at
  WITH every, collect(file) AS files, collect(hops) AS hops
  WITH files, hops, reduce(
    steps = [[file IN files | every], [file IN files | CASE WHEN file.path = $path THEN [] ELSE every END]],
    step IN range(0, size(files)) | CASE WHEN steps[-1] IS NULL THEN steps
    WHEN steps[-1] = steps[-2] THEN steps + [null]
    ELSE steps + [[at IN range(0, size(files) - 1) | reduce(missing = steps[-1][at], hop IN hops[at] |
      CASE WHEN size(steps[-1][hop.near]) = size(steps[-2][hop.near]) THEN missing
      ELSE [variant IN missing WHERE variant IN hop.skipped_by OR variant IN steps[-1][hop.near]] END)]] END) AS steps
  UNWIND range(0, size(files) - 1) AS at
  WITH files[at] AS file, coalesce(files[at].variants, [0]) AS own, hops[at] AS hops, steps, at
  WHERE any(variant IN own WHERE NOT variant IN steps[-2][at])
  RETURN file, size([step IN steps[1..-2] WHERE all(variant IN own WHERE variant IN step[at])]) AS distance,
         [hop IN hops WHERE all(variant IN own WHERE variant IN hop.skipped_by OR variant IN steps[-2][hop.near])
          | hop.edge] AS foreign
}
// The foreign includes are those on no route that one variant takes.
WITH g, file, min(distance) AS distance, min(foreign) AS foreign ORDER BY distance, file.path
WITH g, collect(file) AS found, collect(foreign) AS foreign
WITH g, found[..$limit] AS files, foreign[..$limit] AS foreign, size(found[$limit..]) AS left_out
UNWIND range(0, size(files) - 1) AS at
WITH g, files, left_out, files[at] AS file, foreign[at] AS foreign
RETURN file.path AS path, file,
       [route = (file)-[hop:INCLUDES|REACHES]->(included) WHERE included IN files AND NOT hop IN foreign
        | route] AS includes,
       left_out, NOT g.complete AS partial, CASE WHEN left_out > 0 OR NOT g.complete THEN g END AS warning,
       CASE WHEN g.variants > 1
       THEN 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
