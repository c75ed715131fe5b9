"""The first phases of translation: from a file's bytes to the text that the lexer searches."""

import re
from bisect import bisect_right
from itertools import accumulate

from incgraph.files.text import count_lines, is_text, plain
from incgraph.preprocess.syntax.lexer import SPLICE, with_module_lines

_TRIGRAPH = re.compile(rb"\?\?(?:=[ \t]*+[a-z]|/\n)")  # Those that may start or continue a directive.


class SourceText:
    """A file's `text`, prepared for the lexer, and the way back from a directive to its line number.

    The text begins with an extra line end, so that every line follows one. Lines that end in a backslash are
    joined to the next, and `#` stands for its digraph and its trigraph. With `modules`, the `import` and
    `module` lines of C++20 are rewritten as directives.
    """

    def __init__(self, data: bytes, modules: bool = True) -> None:
        text = plain(data)
        self.size = len(data)
        self.is_text = is_text(text)
        self.lines = count_lines(text)
        # Each step tests for one byte first, which is many times as fast as a search for two.
        if b"\0" in text:
            text = text.replace(b"\0", b" ")
        if b"%" in text:
            text = text.replace(b"%:", b"#")
        self.has_trigraphs = b"?" in text and b"??" in text and bool(_TRIGRAPH.search(text))
        if self.has_trigraphs:
            text = text.replace(b"??=", b"#")
        text = b"\n" + text
        if modules:
            text = with_module_lines(text)
        self._splices: list[int] = []  # The offsets in `text` at which a line end was taken out.
        if b"\\" in text:
            pieces = SPLICE.split(text)
            self._splices = list(accumulate(map(len, pieces[:-1])))
            text = b"".join(pieces)
        self.text = text
        self._line_ends = 0  # How many there are before the offset `_counted_to`.
        self._counted_to = 0

    def line_of(self, directive: re.Match[bytes]) -> int:
        """The line of the directive's `#`. It counts on from the last call, so ask in the text's order."""
        start = directive.start() + 1
        if start < self._counted_to:
            self._line_ends = self._counted_to = 0
        self._line_ends += self.text.count(b"\n", self._counted_to, start)
        self._counted_to = start
        if not self._splices:
            return self._line_ends
        return self._line_ends + bisect_right(self._splices, self.text.index(b"#", start - 1))
