// Picture of cycles (turn off "Connect result nodes"): which includes form them?
// With that setting on, Browser adds the arrows between cycles.
// Up to the limit; left_out counts the rest. A Graph node in the picture means that it is partial.
// :param limit => 200
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
OPTIONAL MATCH route = (includer:File {graph: $graph})-[:INCLUDES|REACHES]->(included)
WHERE includer.cycle IS NOT NULL AND includer.cycle = included.cycle
WITH g, route ORDER BY includer.cycle, includer.path, included.path
WITH g, collect(route) AS routes
WITH g, routes, size(routes[$limit..]) AS left_out
UNWIND CASE WHEN routes = [] THEN [null] ELSE routes[..$limit] END AS route
RETURN route, left_out, NOT g.complete AS partial,
       CASE WHEN left_out > 0 OR NOT g.complete THEN g END AS warning,
       CASE WHEN route IS NULL THEN 'No includes form a cycle.'
       ELSE 'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' END AS note
