// Doctor: what does the graph lack, and how can it be mended?
// effect: "hides" makes answers lower bounds, "overstates" makes them upper bounds.
// :param limit => 1000
MATCH (problem:Problem {graph: $graph}) WHERE problem.incgraph_load IS NOT NULL
RETURN problem.problem AS problem, problem.path AS path, problem.line AS line, problem.effect AS effect,
       problem.detail AS detail, problem.fix AS fix
ORDER BY effect = 'none', problem, path, line, detail
LIMIT $limit
