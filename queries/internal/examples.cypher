// Examples: which header and which source suit as parameters?
// These two if the graph has them. Else the most shared header, and a file that reaches it, by preference a source.
// :param header => 'include/base/log.h'
// :param source => 'src/app/main.cpp'
MATCH (header:Header {graph: $graph})
WITH header ORDER BY header.path = $header DESC, header.dependents DESC, header.path LIMIT 1
// Any file will do, so the routes of a few variants are enough.
UNWIND [0] + coalesce(header.variants, [])[..2] AS variant
MATCH route = (header)<-[hops:INCLUDES|REACHES*0..]-(file)
WHERE none(hop IN hops WHERE variant IN coalesce(hop.skipped_by, []))
WITH header, variant, file, min(length(route)) AS distance
WITH header, file, distance WHERE distance = 0 OR variant IN coalesce(file.variants, [0])
RETURN header.path AS header, file.path AS source
ORDER BY file.path = $source DESC, file.kind = 'source' DESC, distance DESC, source
LIMIT 1
