// Files to check: every file, with the figures that a budget can limit
MATCH (file:File {graph: $graph})
RETURN file.path AS path, file.kind = 'header' AS is_header, file.external AS external, file.bytes AS bytes,
       file.cycle AS cycle, file.dependents AS dependents, file.sources AS sources, file.direct AS direct,
       file.cost AS cost
ORDER BY path
