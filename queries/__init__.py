"""The canned Cypher queries. Those here are for users, and those in `internal/` only serve the reports.

Each file must run by itself when it is pasted into Neo4j Browser, so queries cannot share code. Five of them
(`impact`, `deps`, `picture-impact`, `picture-deps` and `picture-why`) therefore hold the same search.

The search over variants
------------------------

In a build whose translation units take different includes, a route counts only if one *variant* of the build
takes all of it. An edge's `skipped_by` lists the variants that do not take it. A path search for each variant
would be too slow for hundreds of them, so one breadth-first search carries them all, as `graph/transitive.py`
does in Python. Cypher has no loops, sets or bits, so the search is a `reduce` over lists:

1. `files` lists every file that any route could touch, ignoring variants. A file is known by its index `at`.
   `every` lists the variants that set out.
2. `hops[at]` lists the edges by which the search can arrive at that file. Each has `near`, the index of the
   file that it comes from, and `skipped_by`. To group the edges by file, each file and each edge is unwound
   into a `part`, and the parts are collected again.
3. A *step* has a list for each file: the variants that are still *missing*, which have not arrived there yet.
   `steps` starts with two. In `steps[0]` all are missing everywhere. In `steps[1]` none is missing at the
   files where the search starts. In general, `steps[d + 1]` is the state after `d` hops.
4. Each round appends a step. A variant stays missing at a file unless some edge brings it: one that it does
   not skip, from a file where it is not missing in the last step, `steps[-1]`. An edge whose near file is the
   same in `steps[-1]` and `steps[-2]` can bring nothing new, and is passed over.
5. `reduce` cannot stop early. When a round changes nothing, the next appends `null`, and all later rounds see
   that and do nothing.

So in the end `steps[-1]` is that `null`, `steps[-2]` is the final state, and `steps[1..-2]` has the state
after 0, 1, 2 and so on hops. A file is reached if a variant is not missing there in `steps[-2]`. Its distance
is the number of states in `steps[1..-2]` in which all were still missing.

For example, take `a -> b -> c` with the variants 0 and 1, where variant 1 skips `b -> c`:

                a         b         c
    steps[0]    [0, 1]    [0, 1]    [0, 1]
    steps[1]    []        [0, 1]    [0, 1]
    steps[2]    []        []        [0, 1]
    steps[3]    []        []        [1]       Variant 0 arrives at c, at distance 2.
    steps[4]    []        []        [1]       Nothing changes. This is steps[-2].
    steps[5]    null

The two `impact` queries search backwards, from the changed file, and set out with all the build's variants. A
route belongs to the file that it starts at, so for each includer they look only at that file's `own`
variants.
"""
