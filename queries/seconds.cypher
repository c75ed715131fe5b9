// Seconds: which headers cost most compile time?
// seconds: what all units would save if nothing included it. estimated_seconds: the part of that which is a
// logged time shared out by size, not a traced one. own_seconds: the traced time in the header's own text.
// :param external => false
// :param limit => 20
MATCH (g:Graph {name: $graph}) WHERE NOT g.costs OR g.seconds IS NULL
RETURN CASE WHEN g.seconds IS NULL THEN 'No times are recorded. Build with ninja or -ftime-trace, and load again.'
            ELSE 'Costs are not computed yet. Run: incgraph hotspots --by seconds' END AS path,
       null AS seconds, null AS estimated_seconds, null AS own_seconds, null AS cost, null AS dependents,
       null AS sources, null AS direct, NOT g.complete AS partial
UNION ALL
MATCH (g:Graph {name: $graph, costs: true}) WHERE g.seconds IS NOT NULL
MATCH (header:File {graph: $graph, kind: 'header'}) WHERE ($external OR NOT header.external) AND header.role IS NULL
WITH g, header ORDER BY header.seconds DESC, header.path LIMIT $limit
RETURN header.path AS path, header.seconds AS seconds, header.estimated_seconds AS estimated_seconds,
       header.own_seconds AS own_seconds, header.cost AS cost, header.dependents AS dependents,
       header.sources AS sources, header.direct AS direct, NOT g.complete AS partial
