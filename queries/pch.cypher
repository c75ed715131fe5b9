// Precompiled header: which headers do most sources reach anyway?
// Only those that a project file includes unconditionally, since the others may not compile everywhere.
// Unity files are not counted, since their members are.
// :param min_share => 0.25
// :param limit => 20
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (header:File {graph: $graph, kind: 'header'})
WITH g, header, header.sources - coalesce(header.unity_files, 0) AS sources,
     g.sources - coalesce(g.unity_files, 0) AS all_sources
WHERE sources > 1 AND sources >= $min_share * all_sources AND header.role IS NULL
  AND EXISTS {
    MATCH (header)<-[include:INCLUDES|REACHES]-({external: false}) WHERE NOT coalesce(include.conditional, false)
  }
RETURN header.path AS path, sources, round(1.0 * sources / all_sources, 4) AS share,
       header.external AS external, header.bytes AS bytes, header.spelling AS spelling, NOT g.complete AS partial
ORDER BY sources DESC, path
LIMIT $limit
