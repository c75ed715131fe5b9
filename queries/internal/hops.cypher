// Hops: the edges between these pairs of files, as `why` shows them
// :param pairs => [['include/net/upload.h', 'include/net/socket.h']]
UNWIND $pairs AS pair
MATCH (includer:File {graph: $graph, path: pair[0]})
MATCH (includer)-[hop:INCLUDES|REACHES]->(included) WHERE included.path = pair[1]
RETURN includer.path AS from, included.path AS to, hop.line AS line,
       coalesce(hop.evidence, 'reaches') AS evidence, hop.conditional AS conditional, hop.forced AS forced,
       hop.by_ending AS by_ending, hop.probe AS probe, type(hop) AS type
