"""The project that the user stands in: its settings, how its graph was loaded, and whether that is stale.

Other rooms may import these:

- `settings` finds and checks `incgraph.toml`.
- `load_options` merges those settings with the flags of `load`, and stores the result with the graph.
- `stored_build` opens the build behind a stored graph again.
- `graph_repository` chooses the git repository in which to answer a question about a graph.
- `staleness` tells whether the files have changed since the load.
- `foreign` tells whether the user is in another checkout than the graph's. `checkout` has its heuristics.
- `starter` is `incgraph init`. `discovery` looks at the project for it.
"""
