"""Names a file's include guard as a reader would, who takes no notice of a `#pragma once` beside it."""

import os
from itertools import islice

from incgraph.preprocess.syntax.conditions import guard_macro
from incgraph.preprocess.syntax.lexer import directives, has_tokens, without_comments
from incgraph.preprocess.syntax.source_text import SourceText

_PASSED_OVER = (b"pragma", b"include", b"include_next")


def include_guard(content: bytes) -> str | None:
    """The macro that the first directive tests and the second defines, if it is a guard."""
    text = SourceText(content, modules=False).text
    leading = list(islice((each for each in directives(text, every=True) if each[1] not in _PASSED_OVER), 3))
    if len(leading) < 3:
        return None
    test, definition, following = leading
    macro = guard_macro(test[1], test[3], named_operators=True)
    if not macro or definition[1] != b"define":
        return None
    if without_comments(definition[3]).split() not in ([macro], [macro, b"1"]):
        return None
    # `#ifndef FAST`, `#define FAST 1`, `#endif` gives an option its default, and guards no code.
    is_default = following[1] == b"endif" and not has_tokens(text[: following.start()])
    return None if is_default else os.fsdecode(macro)
