// Cuts by seconds: which include lines save most compile time when removed?
// The columns and the parameters are those of cuts.
// :param own_headers => false
// :param external => false
// :param limit => 20
MATCH (includer:File {graph: $graph})-[include:INCLUDES]->(included)
WHERE include.saved_seconds > 0 AND ($external OR NOT includer.external)
WITH includer, include, included,
     includer.kind = 'source' AND included.kind = 'header' AND NOT included.external
       AND split(includer.name, '.')[..-1] = split(included.name, '.')[..-1] AS own_header
ORDER BY own_header AND NOT $own_headers, include.saved_seconds DESC, includer.path, included.path
LIMIT $limit
RETURN includer.path AS from, included.path AS to, include.line AS line,
       coalesce(include.saved_bytes, 0) AS saved_bytes, coalesce(include.sources, 0) AS sources,
       coalesce(include.lines, [line IN [include.line] WHERE line IS NOT NULL]) AS lines,
       include.conditional AS conditional, coalesce(include.forced, false) AS forced, own_header,
       include.unconditional_bytes AS unconditional_bytes, include.saved_seconds AS saved_seconds,
       include.estimated_seconds AS estimated_seconds
