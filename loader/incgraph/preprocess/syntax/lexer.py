"""Tells comments and literals from code in C or C++ text, and finds the directives outside them.

It works on bytes, with regular expressions put together from the pieces below, so that the code between two
directives is passed over without a step in Python. Every repeat is possessive, and a literal that is never
closed ends with its line, so any bytes take linear time.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

# The pieces: comments and literals.
_BLOCK_COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_COMMENT = rb"//[^\n]*+|" + _BLOCK_COMMENT
_STRING = rb'"(?:[^"\\\n]++|\\[^\n])*+"?'
# After a digit an apostrophe is a separator (1'000) and matches alone, but not in u8'x' or case'x'.
_CHARACTER = rb"'(?<=[0-9A-Fa-f]')(?<!u8')(?<![g-wyz][a-f]')|'(?:[^'\\\n]++|\\[^\n])*+'?"
# From the quote of R"delimiter( to its parenthesis.
_RAW_OPENING = rb'"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))[^\s()\\]{0,16}\('
_LONGEST_RAW_OPENING = 18

# The pieces: directives.
_BLANKS = rb"[ \t\f\v]*+"
_GAP = rb"%b(?>(?!/)|(?:%b%b)*+)" % (_BLANKS, _BLOCK_COMMENT, _BLANKS)  # Blanks and block comments.
# The rest of a directive, which a block comment may carry over line ends. Most have no `/`, which is quicker.
_REST = rb"""[^\n/]*+(?!/)|(?:[^\n/"']++|%b|%b|%b|/)*+""" % (_COMMENT, _STRING, _CHARACTER)
_OPERANDS = rb"""%b(<[^>\n]*+>|"[^"\n]*+"|)((?>%b))""" % (_GAP, _REST)
_SCANNED_WORDS = (
    rb"include_next|include|import|define|endif|if(?:n?def)?|else|elif(?:n?def)?"
    rb"|embed|cxx_import|cxx_module|cxx_export_module"
)
_EVERY_WORD = _SCANNED_WORDS + rb"|undef|pragma|error"
# Register maps define millions of hexadecimal constants, most of Linux's bytes, and none names a file.
_HEXADECIMAL_CONSTANT = rb"define[ \t]++\w++[ \t]++\(?0[xX]"
_NEVER = rb"(?!)"

NAME = re.compile(rb"[\w$\x80-\xff]*+")
SPLICE = re.compile(rb"\\[ \t]*+\r?\n")
_RAW_STRING = re.compile(_RAW_OPENING)
_LITERAL = re.compile(rb"%b|%b" % (_STRING, _CHARACTER))
_STRING_OR_COMMENT = re.compile(rb"(%b)|%b" % (_STRING, _COMMENT))
_COMMENT_OR_LITERAL = re.compile(rb"%b|%b|%b" % (_COMMENT, _STRING, _CHARACTER))
_NO_CODE = re.compile(rb"(?:[\s;\x1a]++|%b|\#[ \t]*+(?:pragma|ident)(?>%b))*+" % (_COMMENT, _REST))
_NO_TOKENS = re.compile(rb"(?:\s++|%b|\#(?>%b))*+" % (_COMMENT, _REST))
# These two take no notice of literals, so they may see a comment or a directive where there is none.
_SEEMING_COMMENT = re.compile(_BLOCK_COMMENT + _BLANKS + rb"\#?")
_SEEMING_DIRECTIVE = re.compile(
    rb"\n%b\#%b(?:inc|imp|def|if|el|end|und|pra|err|emb|cxx|/\*)|\*/%b\#" % (_BLANKS, _BLANKS, _BLANKS)
)
_MODULE_LINE = re.compile(
    rb"""\n[ \t]*+(export[ \t]++)?(import|module)\b(?=[ \t]*+(?:[<"]|:(?!:)|[A-Za-z_])[^\n;=]*+;)"""
)
# A quick test for whether a file may have a module line: a search that starts with a fixed word is fast.
_MODULE_WORDS = [
    re.compile(rb"%b(?<=[\n \t]%b)(?<![^\n \tt] %b)[^\n;=]*+;" % (word, word, word))
    for word in (b"import", b"module")
]


class _DirectivePatterns(NamedTuple):
    at_line_start: re.Pattern[bytes]  # A line end and a directive.
    code: re.Pattern[bytes]  # All up to the next `#` or raw string. The latter's opening is group 1.
    at_hash: re.Pattern[bytes]  # A directive; or without groups, any other line from its `#`.


@cache
def _patterns(every: bool) -> _DirectivePatterns:
    words = _EVERY_WORD if every else _SCANNED_WORDS
    passed_over = _NEVER if every else _HEXADECIMAL_CONSTANT
    directive = rb"\#(?!%b)%b(%b)\b%b" % (passed_over, _GAP, words, _OPERANDS)
    literal = rb"(?!%b)%b|%b" % (_RAW_OPENING, _STRING, _CHARACTER)
    code = rb"""(?:[^/"'\#]++|%b|\#%b|%b|/)*+""" % (_COMMENT, passed_over, literal)
    return _DirectivePatterns(
        at_line_start=re.compile(rb"\n" + _BLANKS + directive),
        code=re.compile(rb"%b(%b)?" % (code, _RAW_OPENING)),
        at_hash=re.compile(rb"%b|\#(?>%b)" % (directive, _REST)),
    )


def directives(text: bytes, every: bool = False) -> Iterator[re.Match[bytes]]:
    """The directives in a `SourceText.text`: those that a scan needs, or `every` one for the interpreter.

    Each match has three groups: the directive's word, the header name after it or b"", and the rest.

    Only a block comment or a raw string can hide a line that starts with `#`. Where none might, as in most
    files, a search for such lines is five times as fast as stepping over every literal.
    """
    if _comment_may_hide_directive(text) or has_raw_string(text):
        return _between_literals(text, every)
    return _patterns(every).at_line_start.finditer(text)


def _comment_may_hide_directive(text: bytes) -> bool:
    """Whether something like a directive stands inside a block comment, or right after one."""
    end = text.find(b"\n", text.rfind(b"#"))
    comments = b"\0".join(_SEEMING_COMMENT.findall(text, 0, end if end > 0 else len(text)))
    return b"#" in comments and bool(_SEEMING_DIRECTIVE.search(comments))


def _between_literals(text: bytes, every: bool = False) -> Iterator[re.Match[bytes]]:
    """Finds the directives the careful way, by stepping over every comment and literal."""
    patterns = _patterns(every)
    position = 0
    raw_strings_close = True
    while position < len(text) and (code := patterns.code.match(text, position)):
        position = code.end()
        if opening := code[1]:
            end = _raw_string_end(text, opening, position) if raw_strings_close else None
            if end is None:
                raw_strings_close = False
            else:
                position = end
        elif found := patterns.at_hash.match(text, position):
            before_hash = text[text.rfind(b"\n", 0, position) + 1 : position].strip()
            if found[1] and (not before_hash or before_hash.endswith(b"*/")):
                yield found
            position = found.end()


def with_module_lines(text: bytes) -> bytes:
    """Rewrites the lines of C++20 modules as `#cxx_import`, `#cxx_module` and `#cxx_export_module`."""
    if not any(word.search(text) for word in _MODULE_WORDS):
        return text
    return _MODULE_LINE.sub(_as_directive, text)


def _as_directive(module_line: re.Match[bytes]) -> bytes:
    exported, word = module_line.groups()
    return b"\n#cxx_export_module " if exported and word == b"module" else b"\n#cxx_%b " % word


def without_comments(text: bytes) -> bytes:
    """A piece of code, stripped, with a blank for each comment. It must have no splice and no raw string."""
    if b"/" in text:
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or b" ", text)
    return text.strip()


def without_literals(text: bytes) -> bytes:
    """A piece of code that has no comments, with a blank for each string and character literal."""
    return _LITERAL.sub(b" ", text)


def without_comments_and_literals(text: bytes) -> bytes:
    """A whole file with a blank for each comment and literal. Every line keeps its number."""
    return _blanked(text, ((start, end) for start, end, _ in _comments_and_literals(_without_splices(text))))


def lines_within_comments(text: bytes) -> set[int]:
    """The numbers of a file's lines that start in a comment which an earlier line has opened."""
    within: set[int] = set()
    line, counted_to = 1, 0
    for start, end, _ in _comments_and_literals(_without_splices(text)):
        if text.startswith(b"/", start):
            line, counted_to = line + text.count(b"\n", counted_to, start), start
            within.update(range(line + 1, line + 1 + text.count(b"\n", start, end)))
    return within


def _without_splices(text: bytes) -> bytes:
    """A splice continues a `//` comment or a string. As many blanks do so too, and move nothing."""
    return SPLICE.sub(lambda splice: b" " * len(splice[0]), text)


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
    """Whether something in the text looks like the opening of a raw string."""
    return bool(_RAW_STRING.search(text, 0, text.rfind(b'"') + _LONGEST_RAW_OPENING))


def name_in(text: bytes) -> bytes:
    """The identifier that `text` begins with, or b"" if there is none."""
    return NAME.match(text)[0]  # type: ignore[index]


def holds_no_code(text: bytes, start: int, end: int) -> bool:
    """Whether that part of `text` has only what may stand outside an include guard, such as comments."""
    return bool(_NO_CODE.fullmatch(text, start, end))


def has_tokens(text: bytes) -> bool:
    """Whether `text` holds anything but comments and directives."""
    return not _NO_TOKENS.fullmatch(text)
