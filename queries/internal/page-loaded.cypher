// Page loaded: when this graph was loaded, for the report page's footer
MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
RETURN toString(datetime.truncate('second', g.loaded_at)) AS loaded_at
