// Precompiled header: which headers do most sources reach anyway?
// Only those that a project file includes unconditionally, since the others may not compile everywhere.
// :param min_share => 0.25
// :param limit => 20
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (header:File {graph: $graph, kind: 'header'})
WHERE header.sources > 1 AND header.sources >= $min_share * g.sources AND header.role IS NULL
  AND EXISTS {
    MATCH (header)<-[include:INCLUDES|REACHES]-({external: false}) WHERE NOT coalesce(include.conditional, false)
  }
RETURN header.path AS path, header.sources AS sources, round(1.0 * header.sources / g.sources, 4) AS share,
       header.external AS external, header.bytes AS bytes, header.spelling AS spelling, NOT g.complete AS partial
ORDER BY sources DESC, path
LIMIT $limit
