// Picture of deps: what does this file pull in?
// The nearest files, up to the limit; left_out counts the rest. A Graph node in the picture means that it is partial.
// :param path => 'src/app/main.cpp'
// :param limit => 50
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (start:File {graph: $graph, path: $path})
// A route counts only if the units of one variant take all of it.
UNWIND coalesce(start.variants, [0]) AS variant
MATCH route = (start)-[hops:INCLUDES|REACHES*0..]->(file)
WHERE none(hop IN hops WHERE variant IN coalesce(hop.skipped_by, []))
WITH g, variant, file, min(length(route)) AS distance
WITH g, file, collect(variant) AS variants, min(distance) AS distance ORDER BY distance, file.path
WITH g, collect(file) AS found, collect(variants) AS variants
WITH g, found[..$limit] AS files, size(found[$limit..]) AS left_out, variants
UNWIND range(0, size(files) - 1) AS at
WITH g, files, left_out, files[at] AS file, variants[at] AS variants
RETURN file.path AS path, file,
       [route = (file)-[hop:INCLUDES|REACHES]->(included) WHERE included IN files
          AND any(variant IN variants WHERE NOT variant IN coalesce(hop.skipped_by, [])) | route] AS includes,
       left_out, NOT g.complete AS partial, CASE WHEN left_out > 0 OR NOT g.complete THEN g END AS warning,
       CASE WHEN g.variants > 1
       THEN 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
LIMIT $limit
