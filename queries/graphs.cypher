// Graphs: what is loaded?
MATCH (g:Graph) WHERE g.incgraph_load IS NOT NULL
// A graph that a load is replacing at this moment can lose its properties between two reads.
WITH g {.name, .files, .includes, .complete, .loaded_at, .inputs, .root} AS graph
WHERE graph.name IS NOT NULL AND graph.loaded_at IS NOT NULL
RETURN graph.name AS name, graph.files AS files, graph.includes AS includes, graph.complete AS complete,
       toString(datetime.truncate('second', graph.loaded_at)) AS loaded_at, graph.inputs AS inputs,
       graph.root AS root
ORDER BY name
