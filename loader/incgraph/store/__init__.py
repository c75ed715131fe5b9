"""Keeps graphs in Neo4j. A graph is written whole or not at all, and is read as one version.

Other rooms may import these:

- `connection` talks to the server, and `user_query` runs a user's own Cypher over it.
- `schema` describes the stored format.
- `writer` stores a graph. `lease` makes that atomic, and drops a graph.
- `snapshot` asks a stored graph questions, and `read_back` brings one back into memory.
- `costs` adds the costs to a graph that was stored without them.

`elements`, `batches`, `targets` and `captions` serve the writer.
"""
