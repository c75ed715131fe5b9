// Includes in cycles: which lines take part in a cycle, and in which?
MATCH (includer:File {graph: $graph}) WHERE includer.cycle IS NOT NULL
MATCH (includer)-[include:INCLUDES|REACHES]->(included {cycle: includer.cycle})
RETURN includer.cycle AS cycle, includer.path AS from, included.path AS to, include.line AS line,
       include.probe IS NOT NULL AS probe
ORDER BY cycle, from, to
