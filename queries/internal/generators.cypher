// What the generated files are made from: the build's inputs, and the code of the programs that write them.
// The files that have one origin share a row.
MATCH (file:File {graph: $graph})<-[:FEEDS]-(origin)
WITH origin, collect(file.path) AS generated
CALL {
  WITH origin
  MATCH (origin)<-[:FEEDS|LINKED_INTO*0..]-(part)
  WITH DISTINCT part
  RETURN collect(CASE WHEN part:Input THEN part.path END) AS inputs,
         collect(DISTINCT CASE WHEN part:Unit THEN part.source END) AS sources
}
CALL {
  WITH sources
  UNWIND sources AS path
  MATCH (:File {graph: $graph, path: path})-[:INCLUDES|REACHES*0..]->(code)
  WITH DISTINCT code
  RETURN collect(code.path) AS code
}
RETURN generated, inputs + code AS made_from
