// Churn: which headers' changes have caused most recompiling?
// churn: the stored commits that changed it, times the size of the sources that reach it. It needs `incgraph history`.
// :param limit => 20
MATCH (g:Graph {name: $graph, costs: false})
RETURN 'Costs are not computed yet. Run: incgraph hotspots --by cost' AS path, null AS churn, null AS commits,
       null AS sources, null AS last_changed, NOT g.complete AS partial
UNION ALL
MATCH (g:Graph {name: $graph, costs: true})
MATCH (step:Commit {graph: $graph})-[:CHANGED]->(header:Header)
WITH g, header, count(step) AS commits, max(step.date) AS last_changed
RETURN header.path AS path, commits * header.rebuild AS churn, commits, header.sources AS sources, last_changed,
       NOT g.complete AS partial
ORDER BY churn DESC, path
LIMIT $limit
