// Below: which files do these lead to, by the includes of all units together?
// One row, since many are slow to read. Edges come in groups: each leads from an id of near to that of far.
// :param paths => ['src/app/main.cpp']
MATCH (start:File {graph: $graph}) WHERE start.path IN $paths
MATCH (start)-[:INCLUDES|REACHES*0..]->(file)
WITH DISTINCT file
WITH collect(file) AS files
RETURN [file IN files | file {id: id(file), .path, .external, .bytes,
                              variants: CASE WHEN file.path IN $paths THEN file.variants END}] AS files,
       COLLECT {
         UNWIND files AS file
         MATCH (file)-[hop:INCLUDES|REACHES]->(next)
         WITH type(hop) AS type, hop.skipped_by AS skipped_by,
              collect(id(file)) AS near, collect(id(next)) AS far
         RETURN {type: type, skipped_by: skipped_by, near: near, far: far}
       } AS edges
