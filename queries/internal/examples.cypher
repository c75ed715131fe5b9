// Examples: which header and which source suit as parameters?
// These two if the graph has them. Else the most shared header, and a file that reaches it, by preference a source.
// :param header => 'include/base/log.h'
// :param source => 'src/app/main.cpp'
MATCH (header:Header {graph: $graph})
WITH header ORDER BY header.path = $header DESC, header.dependents DESC, header.path LIMIT 1
MATCH route = (header)<-[:INCLUDES|REACHES*0..]-(file)
WITH header, file, min(length(route)) AS distance
RETURN header.path AS header, file.path AS source
ORDER BY file.path = $source DESC, file.kind = 'source' DESC, distance DESC, source
LIMIT 1
