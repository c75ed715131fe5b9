"""What a compiler's arguments mean."""

from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import located
from incgraph.build.flags.pass_through import unwrapped, wrapped

__all__ = ["GNU", "located", "unwrapped", "wrapped"]
