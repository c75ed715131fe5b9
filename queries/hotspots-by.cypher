// Hotspots by any count: dependents, sources or direct, and with external headers if asked
// :param by => 'sources'
// :param external => true
// :param limit => 20
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  MATCH (header:Header {graph: $graph}) RETURN header
  UNION ALL
  MATCH (header:External {graph: $graph, kind: 'header'}) WHERE $external RETURN header
}
WITH g, header WHERE header.role IS NULL
WITH g, header ORDER BY header[$by] DESC, header.path LIMIT $limit
RETURN header.path AS path, header.dependents AS dependents, header.sources AS sources,
       header.direct AS direct, header.seconds AS seconds, header.estimated_seconds AS estimated_seconds,
       NOT g.complete AS partial
