"""The `speedup` command: unity groups and precompiled headers that give the same program in less time.

A *job* is one run of the compiler: a source by itself, or a unity group. A *plan* says which sources share a
job, and which jobs get a precompiled header. The parts of this package, from the bottom up:

- `build` is the plain build, and `plan` has the terms for a change to it.
- `goal` says what is to be made fast, and `times` estimates how long a plan takes.
- `workbench` holds what a run has found out, and accepts a part only if the links stay the same.
- `unity` and `precompiled` each choose their parts, and have the prover judge them.
- `cmake` writes the plan for CMake, reads back what CMake made of it, and times both builds.
- `finding` drives a search, and `checking` proves a written plan again. `summary` reports either.
- `steps` joins those into the steps of a run, and `command` is the entry that takes them.
"""

from incgraph.optimise.speedup.command import speedup
from incgraph.optimise.speedup.precompiled.everywhere import prove_everywhere

__all__ = ["prove_everywhere", "speedup"]
