// Above: which files lead to these, by the includes of all units together?
// One row, since many are slow to read. Edges come in groups: each leads from an id of far to that of near.
// :param paths => ['include/base/log.h']
MATCH (changed:File {graph: $graph}) WHERE changed.path IN $paths
MATCH (changed)<-[:INCLUDES|REACHES*0..]-(file)
WITH DISTINCT file
WITH collect(file) AS files
RETURN [file IN files | file {id: id(file), .path, .variants, .kind, .external, .targets, .objects}] AS files,
       COLLECT {
         UNWIND files AS file
         MATCH (file)<-[hop:INCLUDES|REACHES]-(next)
         WITH type(hop) AS type, hop.skipped_by AS skipped_by,
              collect(id(file)) AS near, collect(id(next)) AS far
         RETURN {type: type, skipped_by: skipped_by, near: near, far: far}
       } AS edges
