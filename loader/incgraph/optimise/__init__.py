"""Makes a build faster, with changes that the build's own compiler has shown to be harmless.

`prover` says whether translation units give the same code with some files replaced. `fix` stands on it, and
cuts includes. From outside, import only those two packages themselves.
"""
