// Impact: which files include these, directly or not?
// The distance is null where the input does not show the route. Where the graph knows its units, a route
// counts only if one variant of the build takes all of it.
// :param paths => ['include/base/log.h']
// :param sources_only => false
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
WITH g, coalesce(g.variants, 1) > 1 AS varies,
     COLLECT { MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths RETURN changed } AS all_changed
CALL {
  // Aggregate before filtering, so that each search stays breadth-first.
  WITH varies, all_changed
  UNWIND CASE WHEN varies THEN [] ELSE all_changed END AS changed
  MATCH route = (changed)<-[:INCLUDES*1..]-(file)
  WITH file, min(length(route)) AS distance
  RETURN file, distance
  UNION ALL
  // A file is settled if includes that no variant skips lead to it as directly as any.
  WITH g, varies, all_changed
  UNWIND CASE WHEN varies THEN all_changed ELSE [] END AS changed
  UNWIND [true, false] AS sure
  MATCH route = (changed)<-[hops:INCLUDES*1..]-(file) WHERE all(hop IN hops WHERE NOT sure OR hop.skipped_by IS NULL)
  WITH g, all_changed, sure, file, min(length(route)) AS distance
  WITH g, all_changed, file, min(distance) AS least, min(CASE WHEN sure THEN distance END) AS certain
  WITH g, all_changed, collect(file) + all_changed AS found,
       collect(CASE WHEN certain = least THEN {file: file, distance: least} END) AS settled,
       collect(CASE WHEN certain IS NULL OR certain > least THEN file END) AS unsettled
  CALL {
    WITH settled
    UNWIND settled AS each
    RETURN each.file AS file, each.distance AS distance
    UNION ALL
    // The others need a search for each group of variants that skip the same of their includes.
    WITH g, all_changed, found, unsettled
    UNWIND unsettled AS file
    MATCH (file)-[hop:INCLUDES]->(included) WHERE hop.skipped_by IS NOT NULL AND included IN found
    WITH g, all_changed, collect(DISTINCT hop.skipped_by) AS disputes
    UNWIND range(0, g.variants - 1) AS variant
    WITH all_changed, [skipping IN disputes | variant IN skipping] AS skips, collect(variant) AS alike
    UNWIND all_changed AS changed
    WITH changed, alike, alike[0] AS variant
    WHERE 0 IN alike OR any(opening IN changed.variants WHERE opening IN alike)
    CALL {
      // A subquery, so that the server holds one search at a time.
      WITH changed, variant
      MATCH route = (changed)<-[hops:INCLUDES*1..]-(file)
      WHERE none(hop IN hops WHERE variant IN coalesce(hop.skipped_by, []))
      RETURN file, min(length(route)) AS distance
    }
    WITH alike, file, distance
    WHERE any(variant IN coalesce(file.variants, [0]) WHERE variant IN alike)
    RETURN file, distance
  }
  RETURN file, distance
  UNION ALL
  WITH g, all_changed
  UNWIND CASE WHEN g.reaches > 0 THEN all_changed ELSE [] END AS changed
  UNWIND [0] + coalesce(changed.variants, []) AS variant
  CALL {
    WITH changed, variant
    MATCH (changed)<-[hops:INCLUDES|REACHES*]-(file)
    WHERE all(hop IN hops WHERE variant = 0 OR NOT variant IN coalesce(hop.skipped_by, []))
    RETURN DISTINCT file
  }
  WITH variant, file WHERE variant IN coalesce(file.variants, [0])
  RETURN file, null AS distance
}
WITH g, file, min(distance) AS distance
WHERE NOT file.path IN $paths AND (NOT $sources_only OR file.kind = 'source')
RETURN file.path AS path, file.kind AS kind, distance, file.targets AS targets, file.objects AS objects,
       file.external AS external, NOT g.complete AS partial
ORDER BY distance, path
LIMIT $limit
