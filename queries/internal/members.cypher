// Members: which sources does each unity file compile together? A header that is precompiled compiles none.
MATCH (unit:Unit {graph: $graph}) WHERE unit.id >= 0
MATCH (unit)-[:COMPILES]->(file) WHERE file.role = 'unity-file' OR file.kind = 'header'
WITH DISTINCT file
RETURN file.path AS path,
       [(file)-[:INCLUDES]->(member {kind: 'source'}) WHERE file.kind = 'source' | member.path] AS members
