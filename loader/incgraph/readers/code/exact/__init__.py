"""Makes the facts of `load --exact`: the includes that each translation unit really takes.

`incgraph.preprocess.exact` finds those. `facts` runs it and reports how that went, `includes` turns its
result into edges, and `left_out` deals with the files that units read but the graph does not show.
"""
