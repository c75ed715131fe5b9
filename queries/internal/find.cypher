// Find: which files have one of these base names?
// :param names => ['log.h']
MATCH (file:File {graph: $graph}) WHERE file.name IN $names
RETURN file.path AS path, file.kind AS kind, file.external AS external, file.dependents AS dependents,
       file.sources AS sources, file.direct AS direct, file.url AS url
ORDER BY path
