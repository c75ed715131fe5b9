"""Makes a build faster, with changes that the build's own compiler has shown to be harmless.

`prover` says whether a change leaves the program the same. Three commands stand on it, and share `runs`:
`fix` cuts includes, `split` divides a header, and `speedup` chooses unity groups and precompiled headers. The
first two share `editing`. From outside, import only the packages of the commands.
"""
