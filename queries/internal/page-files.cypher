// Page files: every file with its figures and its edges, for the report page
// An item of includes is [path, direct, line, lines, conditional, forced, by_ending, skipped_by].
MATCH (file:File {graph: $graph})
RETURN file.path AS path, file.kind AS kind, file.external AS external, file.bytes AS bytes,
       file.direct AS direct, file.dependents AS dependents, file.sources AS sources, file.cost AS cost,
       file.seconds AS seconds, file.expanded AS expanded, file.cycle AS cycle, file.url AS url,
       file.estimated_seconds AS estimated, file.variants AS variants, file.units AS units, file.role AS role,
       [(file)-[hop:INCLUDES|REACHES]->(included) | [included.path, type(hop) = 'INCLUDES', hop.line, hop.lines,
         hop.conditional, hop.forced, hop.by_ending, hop.skipped_by]] AS includes
ORDER BY path
