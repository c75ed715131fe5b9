// Trend: how has the expanded size of all sources changed, commit by commit?
// It needs `incgraph history`. earlier_load: the graph was loaded again since that ran, so flags may have changed.
// :param limit => 1000
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
MATCH (step:Commit {graph: $graph}) WHERE step.incgraph_load IS NOT NULL
WITH g, step ORDER BY step.position DESC LIMIT $limit
WITH g, step ORDER BY step.position
RETURN step.hash AS commit, step.date AS date, step.bytes AS bytes, step.growth AS growth,
       step.source_growth AS source_growth, step.author AS author, step.subject AS subject,
       step.incgraph_load <> g.incgraph_load AS earlier_load, NOT g.complete OR step.gap IS NOT NULL AS partial
