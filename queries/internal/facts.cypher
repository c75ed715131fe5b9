// Facts: every file with its units and its edges, from which the graph can be built again
// An item of hops is [path, whether it is an include, line, conditional, probe, units].
MATCH (file:File {graph: $graph})
RETURN file.path AS path, file.kind AS kind, file.external AS external, file.bytes AS bytes,
       file.spelling AS spelling, file.units AS units, file.role AS role,
       [(file)-[hop:INCLUDES|REACHES]->(next) |
         [next.path, type(hop) = 'INCLUDES', hop.line, hop.conditional, hop.probe, hop.units]] AS hops
ORDER BY path
