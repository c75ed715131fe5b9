// Graphs: what is loaded?
MATCH (g:Graph) WHERE g.incgraph_load IS NOT NULL
RETURN g.name AS name, g.files AS files, g.includes AS includes, g.complete AS complete,
       toString(datetime.truncate('second', g.loaded_at)) AS loaded_at, g.inputs AS inputs, g.root AS root
ORDER BY name
