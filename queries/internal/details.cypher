// Details: the figures of these files, or of all for null, each with what it includes
// An item of includes is [path, evidence, line, conditional, forced, saved_bytes, skipped_by, saved_seconds,
// estimated_seconds, by_ending, unconditional_bytes].
// :param paths => ['include/base/log.h']
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
CALL {
  UNWIND $paths AS path MATCH (file:File {graph: $graph, path: path}) RETURN file
  UNION ALL
  MATCH (file:File {graph: $graph}) WHERE $paths IS NULL RETURN file
}
RETURN file.path AS path, file.kind AS kind, file.external AS external, file.bytes AS bytes,
       file.direct AS direct, file.dependents AS dependents, file.sources AS sources, file.cost AS cost,
       file.expanded AS expanded, file.cycle AS cycle, file.url AS url, file.variants AS variants,
       file.units AS units, file.seconds AS seconds, file.estimated_seconds AS estimated_seconds,
       [(file)-[hop:INCLUDES|REACHES]->(included) | [included.path, coalesce(hop.evidence, 'reaches'),
         hop.line, hop.conditional, hop.forced, hop.saved_bytes, hop.skipped_by, hop.saved_seconds,
         hop.estimated_seconds, hop.by_ending, hop.unconditional_bytes]] AS includes,
       NOT g.complete AS partial
ORDER BY path
