// Picture of uses: a header's declarations, with the files that need them
// It needs `incgraph uses` on that header. The declarations with the fewest users come first: they form the clusters.
// :param path => 'include/base/log.h'
// :param limit => 150
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (header:File {graph: $graph, path: $path})
WITH g, header, COLLECT {
  MATCH route = (header)-[:DECLARES]->(declaration:Declaration)<-[:USES]-(user:File)
  RETURN route ORDER BY declaration.sources, declaration.number, user.path
} AS routes
WITH g, header, routes, size(routes[$limit..]) AS left_out
UNWIND CASE WHEN routes = [] THEN [null] ELSE routes[..$limit] END AS route
RETURN route, left_out, NOT g.complete AS partial,
       CASE WHEN left_out > 0 OR NOT g.complete OR header.unparsed <> [] THEN g END AS warning,
       CASE WHEN header.unparsed IS NULL THEN 'Its declarations are not read yet. Run: incgraph uses ' + header.path
            WHEN route IS NULL THEN 'No file needs any of its declarations.'
       ELSE 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
