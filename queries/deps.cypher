// Deps: what does this file pull in?
// A route counts if one variant of the build takes all of it. The distance is null where the input hides it.
// :param path => 'src/app/main.cpp'
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $path})
WITH g, start, coalesce(start.variants, [0]) AS every
UNWIND CASE WHEN g.reaches > 0 THEN [true, false] ELSE [true] END AS direct
CALL {
  WITH start, every, direct
  WITH start, every[0] AS variant, direct WHERE size(every) = 1
  MATCH route = (start)-[hops:INCLUDES|REACHES*1..]->(file)
  WHERE all(hop IN hops WHERE (hop:INCLUDES OR NOT direct)
                          AND (variant = 0 OR NOT variant IN coalesce(hop.skipped_by, [])))
  RETURN file, min(length(route)) AS distance
  UNION ALL
  // With several variants, one search carries them all. Each step lists, by file, the variants not yet there.
  // The search is explained in queries/__init__.py.
  WITH start, every, direct
  WITH start, every, direct WHERE size(every) > 1
  MATCH (start)-[:INCLUDES|REACHES*0..]->(file)
  WITH every, direct, collect(DISTINCT file) AS files
  UNWIND range(0, size(files) - 1) AS at
  WITH every, direct, at, files[at] AS near
  UNWIND [{file: near, at: at}] + [(near)-[hop:INCLUDES|REACHES]->(file) WHERE hop:INCLUDES OR NOT direct |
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
  WITH files[at] AS file, size([step IN steps[1..-2] WHERE size(step[at]) = size(every)]) AS distance
  WHERE size(steps[-2][at]) < size(every)
  RETURN file, distance
}
WITH g, file, min(CASE WHEN direct THEN distance END) AS distance
WHERE file.path <> $path
RETURN file.path AS path, distance, file.external AS external, file.bytes AS bytes, NOT g.complete AS partial
ORDER BY distance, path
LIMIT $limit
