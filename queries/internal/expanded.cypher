// Expanded size: how many bytes do all sources read together? It needs no stored costs.
// This holds for a build with no unity file and no precompiled header.
MATCH (file:File {graph: $graph})
RETURN sum(coalesce(file.bytes, 0) * (file.sources + CASE file.kind WHEN 'source' THEN 1 ELSE 0 END)) AS expanded
