// Unity files: which sources does each compile together?
MATCH (unity:File {graph: $graph, role: 'unity-file'})
RETURN unity.path AS path, [(unity)-[:INCLUDES]->(member {kind: 'source'}) | member.path] AS members
