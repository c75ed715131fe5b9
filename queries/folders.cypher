// Folders: how many includes go from one folder into another?
// depth: how many leading components of a path name its folder.
// :param depth => 2
// :param external => false
// :param limit => 20
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (includer:File {graph: $graph, external: false})-[:INCLUDES]->(included)
WHERE $external OR NOT included.external
WITH g, includer.dir AS from, CASE WHEN included.external THEN '<external>' ELSE included.dir END AS to,
     count(*) AS includes
WITH g, includes, [dir IN [from, to] | CASE dir WHEN '' THEN '.' ELSE
       substring(reduce(path = '', part IN split(dir, '/')[..$depth] | path + '/' + part), 1) END] AS pair
WHERE pair[0] <> pair[1]
RETURN pair[0] AS from, pair[1] AS to, sum(includes) AS includes, NOT g.complete AS partial
ORDER BY includes DESC, from, to
LIMIT $limit
