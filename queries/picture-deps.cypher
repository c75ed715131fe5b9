// Picture of deps: what does this file pull in?
// The nearest files, up to the limit; left_out counts the rest. A Graph node in the picture means that it is partial.
// :param path => 'src/app/main.cpp'
// :param limit => 50
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH route = (:File {graph: $graph, path: $path})-[:INCLUDES|REACHES*0..]->(file)
WITH g, file, min(length(route)) AS hops ORDER BY hops, file.path
WITH g, collect(file) AS found
WITH g, found[..$limit] AS files, size(found[$limit..]) AS left_out
UNWIND files AS file
RETURN file.path AS path, file,
       [route = (file)-[:INCLUDES|REACHES]->(included) WHERE included IN files | route] AS includes,
       left_out, NOT g.complete AS partial, CASE WHEN left_out > 0 OR NOT g.complete THEN g END AS warning
LIMIT $limit
