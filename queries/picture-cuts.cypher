// Picture of cuts (turn off "Connect result nodes"): the project's include lines whose removal saves most
// With that setting on, Browser adds arrows that are no cuts. A click on an arrow shows its saved_bytes.
// On a graph without sizes that property counts files, and the table has it as saved_files.
// A source's include of its own header is left out. A Graph node in the picture means that it is partial.
// :param limit => 15
MATCH (g:Graph {name: $graph, costs: false})
RETURN null AS route, 'Costs are not computed yet. Run: incgraph cuts' AS saved_bytes, null AS saved_files,
       NOT g.complete AS partial, null AS warning, null AS from, null AS line, null AS to, null AS note
UNION ALL
MATCH (g:Graph {name: $graph, costs: true})
MATCH route = (includer:File {graph: $graph, external: false})-[include:INCLUDES]->(included)
WHERE include.saved_bytes > 0
  AND NOT (includer.kind = 'source' AND included.kind = 'header' AND NOT included.external
           AND split(includer.name, '.')[..-1] = split(included.name, '.')[..-1])
RETURN route, CASE WHEN g.unsized < g.files THEN include.saved_bytes END AS saved_bytes,
       CASE WHEN g.unsized = g.files THEN include.saved_bytes END AS saved_files, NOT g.complete AS partial,
       CASE WHEN NOT g.complete THEN g END AS warning,
       includer.path AS from, include.line AS line, included.path AS to,
       'Browser adds arrows of its own, unless "Connect result nodes" is off in its settings.' AS note
ORDER BY include.saved_bytes DESC, from, to
LIMIT $limit
