"""Makes a build faster, with changes that the build's own compiler has shown to be harmless.

`prover` says whether a change leaves the program the same. Two commands stand on it, and share `runs`: `fix`
cuts includes, and `speedup` chooses unity groups and precompiled headers. From outside, import only the
packages of those two.
"""
