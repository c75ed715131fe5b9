"""What a compiler's arguments mean.

`dialects` has a table of options for each family of compilers, and `parser` reads a command with such a
table. `pass_through` handles the arguments that a driver hands on to a later stage, as with `-Xclang` and
`-Wp,`.
"""

from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import located, parse
from incgraph.build.flags.pass_through import unwrapped, wrapped

__all__ = ["GNU", "located", "parse", "unwrapped", "wrapped"]
