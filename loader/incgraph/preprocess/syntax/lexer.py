"""Finds the directives in C or C++ text, outside comments and literals.

The repeats in these patterns are possessive and an unclosed literal ends at its line, so any bytes take
linear time.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

_BLOCK_COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_COMMENT = rb"//[^\n]*+|" + _BLOCK_COMMENT
_STRING = rb'"(?:[^"\\\n]++|\\[^\n])*+"?'
# After a digit an apostrophe is a separator (1'000), but not in u8'x' or case'x'.
_CHARACTER = rb"'(?<=[0-9A-Fa-f]')(?<!u8')(?<![g-wyz][a-f]')|'(?:[^'\\\n]++|\\[^\n])*+'?"
_RAW_OPENING = rb'"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))[^\s()\\]{0,16}\('
_BLANKS = rb"[ \t\f\v]*+"
_GAP = rb"%b(?>(?!/)|(?:%b%b)*+)" % (_BLANKS, _BLOCK_COMMENT, _BLANKS)
_REST = rb"""[^\n/]*+(?!/)|(?:[^\n/"']++|%b|%b|%b|/)*+""" % (_COMMENT, _STRING, _CHARACTER)
_OPERANDS = rb"""%b(<[^>\n]*+>|"[^"\n]*+"|)((?>%b))""" % (_GAP, _REST)
# Register maps define millions of hexadecimal constants, most of Linux's bytes, and none names a file.
_CONSTANT = rb"define[ \t]++\w++[ \t]++\(?0[xX]"
_WORD = rb"include_next|include|import|define|endif|if(?:n?def)?|else|elif(?:n?def)?"
_WORD += rb"|embed|cxx_import|cxx_module|cxx_export_module"
_FURTHER_WORD = rb"undef|pragma|error"
# Many files have these words in their comments, and a search that starts with a fixed word is quick.
_MODULE_WORDS = [
    re.compile(rb"%b(?<=[\n \t]%b)(?<![^\n \tt] %b)[^\n;=]*+;" % (word, word, word))
    for word in (b"import", b"module")
]
_MODULE_LINE = re.compile(
    rb"""\n[ \t]*+(export[ \t]++)?(import|module)\b(?=[ \t]*+(?:[<"]|:(?!:)|[A-Za-z_])[^\n;=]*+;)"""
)

NAME = re.compile(rb"[\w$\x80-\xff]*+")
_LITERALS = re.compile(rb"%b|%b" % (_STRING, _CHARACTER))
_COMMENT_OR_LITERAL = re.compile(rb"%b|%b|%b" % (_COMMENT, _STRING, _CHARACTER))
_SPLICE_IN_FILE = re.compile(rb"\\[ \t]*+\r?\n")
_RAW_STRING = re.compile(_RAW_OPENING)
_SEEMING_COMMENTS = re.compile(_BLOCK_COMMENT + _BLANKS + rb"\#?")
_SEEMING_DIRECTIVE = re.compile(
    rb"\n%b\#%b(?:inc|imp|def|if|el|end|und|pra|err|emb|cxx|/\*)|\*/%b\#" % (_BLANKS, _BLANKS, _BLANKS)
)
_COMMENTS = re.compile(rb"(%b)|%b" % (_STRING, _COMMENT))
_NO_CODE = re.compile(rb"(?:[\s;\x1a]++|%b|\#[ \t]*+(?:pragma|ident)(?>%b))*+" % (_COMMENT, _REST))
_NO_TOKENS = re.compile(rb"(?:\s++|%b|\#(?>%b))*+" % (_COMMENT, _REST))


class _Patterns(NamedTuple):
    at_line_start: re.Pattern[bytes]
    up_to_directive: re.Pattern[bytes]
    directive_here: re.Pattern[bytes]


@cache
def _patterns(every: bool) -> _Patterns:
    words, passed_over = (_WORD + b"|" + _FURTHER_WORD, b"(?!)") if every else (_WORD, _CONSTANT)
    directive = rb"\#(?!%b)%b(%b)\b%b" % (passed_over, _GAP, words, _OPERANDS)
    literal = rb"(?!%b)%b|%b" % (_RAW_OPENING, _STRING, _CHARACTER)
    code = rb"""(?:[^/"'\#]++|%b|\#%b|%b|/)*+""" % (_COMMENT, passed_over, literal)
    return _Patterns(
        re.compile(rb"\n" + _BLANKS + directive),
        re.compile(rb"%b(%b)?" % (code, _RAW_OPENING)),
        re.compile(rb"%b|\#(?>%b)" % (directive, _REST)),
    )


def directives(text: bytes, every: bool = False) -> Iterator[re.Match[bytes]]:
    """Each match has the directive's word, the header name after it if there is one, and the rest.

    `text` begins with a line end and has no splices. Only a block comment or a raw string can hide a line
    that starts with `#`. Where none might, as in most files, searching for such lines is five times as fast
    as stepping over every literal. A scan needs only some directives, and a preprocessor `every` one.
    """
    end = text.find(b"\n", text.rfind(b"#"))
    comments = b"\0".join(_SEEMING_COMMENTS.findall(text, 0, end if end > 0 else len(text)))
    hidden = b"#" in comments and _SEEMING_DIRECTIVE.search(comments)
    if hidden or has_raw_string(text):
        return _between_literals(text, every)
    return _patterns(every).at_line_start.finditer(text)


def _between_literals(text: bytes, every: bool = False) -> Iterator[re.Match[bytes]]:
    patterns, position, raw_strings = _patterns(every), 0, True
    while position < len(text) and (code := patterns.up_to_directive.match(text, position)):
        position = code.end()
        if opening := code[1]:
            # One that never closes is no raw string. The next is not tried, which would take quadratic time.
            end = text.find(b")" + opening[1:-1] + b'"', position) if raw_strings else -1
            if raw_strings := end >= 0:
                position = end + len(opening)
        elif found := patterns.directive_here.match(text, position):
            before = text[text.rfind(b"\n", 0, position) + 1 : position].strip()
            if found[1] and (not before or before.endswith(b"*/")):
                yield found
            position = found.end()


def with_module_lines(text: bytes) -> bytes:
    """Rewrites C++20's lines as `#cxx_import`, `#cxx_module` and `#cxx_export_module`."""

    def directive(found: re.Match[bytes]) -> bytes:
        return b"\n#cxx_export_module " if found[1] and found[2] == b"module" else b"\n#cxx_%b " % found[2]

    return _MODULE_LINE.sub(directive, text) if any(word.search(text) for word in _MODULE_WORDS) else text


def without_comments(text: bytes) -> bytes:
    return (_COMMENTS.sub(lambda found: found[1] or b" ", text) if b"/" in text else text).strip()


def without_literals(text: bytes) -> bytes:
    return _LITERALS.sub(b" ", text)


def without_comments_and_literals(text: bytes) -> bytes:
    """A whole file with a blank for each comment and literal. Every line keeps its number."""
    # A splice continues a `//` comment or a string. Blanks of the same length do so too, and move nothing.
    joined = _SPLICE_IN_FILE.sub(lambda splice: b" " * len(splice[0]), text)
    return _blanked(text, ((start, end) for start, end, _ in _comments_and_literals(joined)))


def without_raw_strings(text: bytes) -> bytes:
    """Preprocessed output with a blank for each raw string, whose lines may look like directives."""
    if not has_raw_string(text):
        return text
    return _blanked(text, ((start, end) for start, end, is_raw in _comments_and_literals(text) if is_raw))


def _comments_and_literals(text: bytes) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each comment and literal, and whether it is a raw string."""
    position, raw_strings_close = 0, True
    while found := _COMMENT_OR_LITERAL.search(text, position):
        start, position = found.span()
        if raw_strings_close and (opening := _RAW_STRING.match(text, start)):
            end = _raw_string_end(text, opening[0], opening.end())
            raw_strings_close = end is not None
            if end is not None:
                yield start - len(b"R"), end, True
                position = end
                continue
        if found[0] != b"'":  # That is a digit separator.
            yield start, position, False


def _raw_string_end(text: bytes, opening: bytes, position: int) -> int | None:
    """Where the raw string ends whose `opening`, such as `"x(`, lies just before `position`.

    One that never closes is no raw string, and gives None. The caller must then try no later one, since
    each try would read the rest of the text, which takes quadratic time.
    """
    closing = b")" + opening[1:-1] + b'"'
    start = text.find(closing, position)
    return start + len(closing) if start >= 0 else None


def _blanked(text: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """`text` with each span replaced by a blank and the line ends that it held."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], b" ", b"\n" * text.count(b"\n", start, end)]
        position = end
    return b"".join([*pieces, text[position:]])


def has_raw_string(text: bytes) -> bool:
    return bool(_RAW_STRING.search(text, 0, text.rfind(b'"') + 18))


def name_in(text: bytes) -> bytes:
    """The identifier that `text` begins with."""
    return NAME.match(text)[0]  # type: ignore[index]


def holds_no_code(text: bytes, start: int, end: int) -> bool:
    return bool(_NO_CODE.fullmatch(text, start, end))


def has_tokens(text: bytes) -> bool:
    """Whether `text` holds anything but comments and directives."""
    return not _NO_TOKENS.fullmatch(text)
