// Impact: which files include these, directly or not?
// A route counts if one variant of the build takes all of it. The distance is null where the input hides it.
// :param paths => ['include/base/log.h']
// :param sources_only => false
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
UNWIND CASE WHEN g.reaches > 0 THEN [true, false] ELSE [true] END AS direct
CALL {
  WITH g, direct
  MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths AND coalesce(g.variants, 1) = 1
  MATCH route = (changed)<-[hops:INCLUDES|REACHES*1..]-(file)
  WHERE all(hop IN hops WHERE hop:INCLUDES OR NOT direct)
  RETURN file, min(length(route)) AS distance
  UNION ALL
  // With several variants, one search carries them all. Each step lists, by file, the variants not yet there.
  // The search is explained in queries/__init__.py.
  WITH g, direct
  MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths AND g.variants > 1
  MATCH (changed)<-[:INCLUDES|REACHES*0..]-(file)
  WITH range(0, g.variants - 1) AS every, direct, collect(DISTINCT file) AS files
  UNWIND range(0, size(files) - 1) AS at
  WITH every, direct, at, files[at] AS near
  UNWIND [{file: near, at: at}] + [(near)<-[hop:INCLUDES|REACHES]-(file) WHERE hop:INCLUDES OR NOT direct |
         {file: file, hop: {near: at, skipped_by: [variant IN coalesce(hop.skipped_by, []) | variant]}}] AS part
  WITH every, part.file AS file, max(part.at) AS at, collect(part.hop) AS hops ORDER BY at
  WITH every, collect(file) AS files, collect(hops) AS hops
  WITH files, reduce(
    steps = [[file IN files | every], [file IN files | CASE WHEN file.path IN $paths THEN [] ELSE every END]],
    step IN range(0, size(files)) | CASE WHEN steps[-1] IS NULL THEN steps
    WHEN steps[-1] = steps[-2] THEN steps + [null]
    ELSE steps + [[at IN range(0, size(files) - 1) | reduce(missing = steps[-1][at], hop IN hops[at] |
      CASE WHEN size(steps[-1][hop.near]) = size(steps[-2][hop.near]) THEN missing
      ELSE [variant IN missing WHERE variant IN hop.skipped_by OR variant IN steps[-1][hop.near]] END)]] END) AS steps
  UNWIND range(0, size(files) - 1) AS at
  WITH files[at] AS file, coalesce(files[at].variants, [0]) AS own, [step IN steps[1..-2] | step[at]] AS steps
  WITH file, size([missing IN steps WHERE all(variant IN own WHERE variant IN missing)]) AS distance,
       size(steps) AS never
  WHERE distance < never
  RETURN file, distance
}
WITH g, file, min(CASE WHEN direct THEN distance END) AS distance
WHERE NOT file.path IN $paths AND (NOT $sources_only OR file.kind = 'source')
RETURN file.path AS path, file.kind AS kind, distance, file.targets AS targets, file.objects AS objects,
       file.external AS external, NOT g.complete AS partial
ORDER BY distance, path
LIMIT $limit
