// Costs: which headers bring most into the sources?
// Sizes are in bytes, but on a graph without sizes they count files.
// cost: what all sources would lose if nothing included it. rebuild: the size of the sources that reach it.
// :param external => false
// :param limit => 20
MATCH (g:Graph {name: $graph, costs: false})
RETURN 'Costs are not computed yet. Run: incgraph hotspots --by cost' AS path, null AS cost, null AS dependents,
       null AS sources, null AS direct, null AS rebuild, null AS seconds, null AS estimated_seconds,
       NOT g.complete AS partial
UNION ALL
MATCH (g:Graph {name: $graph, costs: true})
MATCH (header:File {graph: $graph, kind: 'header'}) WHERE ($external OR NOT header.external) AND header.role IS NULL
WITH g, header ORDER BY header.cost DESC, header.path LIMIT $limit
RETURN header.path AS path, header.cost AS cost, header.dependents AS dependents, header.sources AS sources,
       header.direct AS direct, header.rebuild AS rebuild, header.seconds AS seconds,
       header.estimated_seconds AS estimated_seconds, NOT g.complete AS partial
