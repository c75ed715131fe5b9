// Picture of deps: what does this file pull in?
// The nearest files, up to the limit; left_out counts the rest. A Graph node in the picture means that it is partial.
// :param path => 'src/app/main.cpp'
// :param limit => 50
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $path})
WITH g, start, coalesce(start.variants, [0]) AS every
// A route counts only if one variant takes all of it, so each file comes with the variants that get there.
CALL {
  WITH start, every
  WITH start, every[0] AS variant WHERE size(every) = 1
  MATCH route = (start)-[hops:INCLUDES|REACHES*0..]->(file)
  WHERE none(hop IN hops WHERE variant IN coalesce(hop.skipped_by, []))
  WITH file, variant, min(length(route)) AS distance
  RETURN file, distance, [variant] AS variants
  UNION ALL
  // With several variants, one search carries them all. Each step lists, by file, the variants not yet there.
  // The search is explained in queries/__init__.py.
  WITH start, every
  WITH start, every WHERE size(every) > 1
  MATCH (start)-[:INCLUDES|REACHES*0..]->(file)
  WITH every, collect(DISTINCT file) AS files
  UNWIND range(0, size(files) - 1) AS at
  WITH every, at, files[at] AS near
  UNWIND [{file: near, at: at}] + [(near)-[hop:INCLUDES|REACHES]->(file) |
         {file: file, hop: {near: at, skipped_by: [variant IN coalesce(hop.skipped_by, []) | variant]}}] AS part
  WITH every, part.file AS file, max(part.at) AS at, collect(part.hop) AS hops ORDER BY at
  WITH every, collect(file) AS files, collect(hops) AS hops
  WITH every, files, reduce(
    steps = [[file IN files | every], [file IN files | CASE WHEN file.path = $path THEN [] ELSE every END]],
    step IN range(0, size(files)) | CASE WHEN steps[-1] IS NULL THEN steps
    WHEN steps[-1] = steps[-2] THEN steps + [null]
    ELSE steps + [[at IN range(0, size(files) - 1) | reduce(missing = steps[-1][at], hop IN hops[at] |
      CASE WHEN size(steps[-1][hop.near]) = size(steps[-2][hop.near]) THEN missing
      ELSE [variant IN missing WHERE variant IN hop.skipped_by OR variant IN steps[-1][hop.near]] END)]] END) AS steps
  UNWIND range(0, size(files) - 1) AS at
  WITH files[at] AS file, size([step IN steps[1..-2] WHERE size(step[at]) = size(every)]) AS distance,
       [variant IN every WHERE NOT variant IN steps[-2][at]] AS variants
  WHERE variants <> []
  RETURN file, distance, variants
}
WITH g, file, min(distance) AS distance, min(variants) AS variants ORDER BY distance, file.path
WITH g, collect(file) AS found, collect(variants) AS variants
WITH g, found[..$limit] AS files, size(found[$limit..]) AS left_out, variants
UNWIND range(0, size(files) - 1) AS at
WITH g, files, left_out, files[at] AS file, variants[at] AS variants
RETURN file.path AS path, file,
       [route = (file)-[hop:INCLUDES|REACHES]->(included) WHERE included IN files
          AND any(variant IN variants WHERE NOT variant IN coalesce(hop.skipped_by, [])) | route] AS includes,
       left_out, NOT g.complete AS partial, CASE WHEN left_out > 0 OR NOT g.complete THEN g END AS warning,
       CASE WHEN g.variants > 1
       THEN 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
