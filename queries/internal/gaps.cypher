// Gaps: how many problems of each kind make answers inexact?
// effect: "hides" makes answers lower bounds, "overstates" makes them upper bounds.
MATCH (problem:Problem {graph: $graph}) WHERE problem.incgraph_load IS NOT NULL AND problem.effect <> 'none'
RETURN problem.problem AS problem, problem.effect AS effect, count(*) AS count
ORDER BY effect, count DESC, problem
