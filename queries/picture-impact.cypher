// Picture of impact: what does a change to this file touch?
// The nearest files, up to the limit; left_out counts the rest. A Graph node in the picture means that it is partial.
// :param path => 'include/base/log.h'
// :param limit => 50
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (changed:File {graph: $graph, path: $path})
// A route counts only if the units of one variant take all of it.
UNWIND [0] + coalesce(changed.variants, []) AS variant
MATCH route = (changed)<-[hops:INCLUDES|REACHES*0..]-(file)
WHERE none(hop IN hops WHERE variant IN coalesce(hop.skipped_by, []))
WITH g, variant, file, min(length(route)) AS distance
WITH g, file, collect([file.path, variant]) AS leading,
     min(CASE WHEN distance = 0 OR variant IN coalesce(file.variants, [0]) THEN distance END) AS distance
WHERE distance IS NOT NULL
WITH g, file, leading ORDER BY distance, file.path
WITH g, collect(file) AS found, collect(leading) AS leading
WITH g, found[..$limit] AS files, size(found[$limit..]) AS left_out,
     COLLECT { UNWIND leading AS pairs UNWIND pairs AS pair RETURN pair } AS leading
UNWIND files AS file
RETURN file.path AS path, file,
       [route = (file)-[hop:INCLUDES|REACHES]->(included) WHERE included IN files
          AND any(variant IN coalesce(file.variants, [0])
                  WHERE [included.path, variant] IN leading AND NOT variant IN coalesce(hop.skipped_by, []))
        | route] AS includes,
       left_out, NOT g.complete AS partial, CASE WHEN left_out > 0 OR NOT g.complete THEN g END AS warning,
       CASE WHEN g.variants > 1
       THEN 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
LIMIT $limit
