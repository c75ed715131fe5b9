"""What one compile of a `UnitVersion` showed."""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from incgraph.optimise.prover.diagnostics import Diagnostic


class CompileResult(NamedTuple):
    """All that a comparison needs of one compile. The cache stores the fields in this order."""

    error: Diagnostic | None  # The first error. If it is set, the other fields but `seconds` are empty.
    warnings: list[Diagnostic]
    text_digests: dict[str, str]  # For each of the project's files, a digest of its preprocessed text.
    packed_symbols: str  # What `symbols` returns, compressed, since a large unit has megabytes of names.
    sizes_ahead_of_streams: dict[str, int] | None  # None if it lacks the initialiser of <iostream>.
    seconds: float  # The compiler's CPU time.

    @classmethod
    def failed(cls, error: Diagnostic, seconds: float = 0.0) -> "CompileResult":
        return cls(error, [], {}, pack({}), None, seconds)

    @classmethod
    def from_json(cls, fields: list[Any]) -> "CompileResult":
        error, warnings, *other_fields = fields
        return cls(
            Diagnostic(*error) if error else None,
            [Diagnostic(*warning) for warning in warnings],
            *other_fields,
        )

    def symbols(self) -> dict[str, Any]:
        """Returns each symbol's digest, or its references if the compile was for those."""
        return dict(json.loads(zlib.decompress(base64.b64decode(self.packed_symbols))))


def pack(symbols: Mapping[str, object]) -> str:
    """Equal digests give equal text, so that most results are compared without being unpacked."""
    return base64.b64encode(zlib.compress(json.dumps(symbols, sort_keys=True).encode(), 1)).decode()
