// Hotspots: which of the project's headers do most files depend on?
// The counts were made at load time, and an index holds them in order.
// A header with a role is the wrapper that the build generates for a precompiled header.
// :param limit => 20
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  MATCH (header:Header {graph: $graph}) WHERE header.dependents >= 0 AND header.role IS NULL
  RETURN header ORDER BY header.dependents DESC, header.path LIMIT $limit
}
RETURN header.path AS path, header.dependents AS dependents, header.sources AS sources,
       header.direct AS direct, header.seconds AS seconds, header.estimated_seconds AS estimated_seconds,
       NOT g.complete AS partial
