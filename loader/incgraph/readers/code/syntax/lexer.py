"""Finds the directives in C or C++ text, outside comments and literals.

The repeats in these patterns are possessive and an unclosed literal ends at its line, so any bytes take
linear time.
"""

import re
from collections.abc import Iterator

_BLOCK_COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_COMMENT = rb"//[^\n]*+|" + _BLOCK_COMMENT
_STRING = rb'"(?:[^"\\\n]++|\\[^\n])*+"?'
# After a digit an apostrophe is a separator (1'000), but not in u8'x' or case'x'.
_CHARACTER = rb"'(?<=[0-9A-Fa-f]')(?<!u8')(?<![g-wyz][a-f]')|'(?:[^'\\\n]++|\\[^\n])*+'?"
_RAW_OPENING = rb'"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))[^\s()\\]{0,16}\('
_BLANKS = rb"[ \t\f\v]*+"
_GAP = rb"%b(?>(?!/)|(?:%b%b)*+)" % (_BLANKS, _BLOCK_COMMENT, _BLANKS)
_REST = rb"""[^\n/]*+(?!/)|(?:[^\n/"']++|%b|%b|%b|/)*+""" % (_COMMENT, _STRING, _CHARACTER)
# Register maps define millions of hexadecimal constants, most of Linux's bytes, and none names a file.
_CONSTANT = rb"define[ \t]++\w++[ \t]++\(?0[xX]"
_WORD = rb"(include_next|include|import|define|endif|if(?:n?def)?|else|elif(?:n?def)?)\b"
_OPERANDS = rb"""%b(<[^>\n]*+>|"[^"\n]*+"|)((?>%b))""" % (_GAP, _REST)
_DIRECTIVE = rb"\#(?!%b)%b%b%b" % (_CONSTANT, _GAP, _WORD, _OPERANDS)
_CODE = rb"""(?:[^/"'\#]++|%b|\#%b|(?!%b)%b|%b|/)*+""" % (
    _COMMENT,
    _CONSTANT,
    _RAW_OPENING,
    _STRING,
    _CHARACTER,
)

_AT_LINE_START = re.compile(rb"\n" + _BLANKS + _DIRECTIVE)
_UP_TO_DIRECTIVE = re.compile(rb"%b(%b)?" % (_CODE, _RAW_OPENING))
_DIRECTIVE_HERE = re.compile(rb"%b|\#(?>%b)" % (_DIRECTIVE, _REST))
_RAW_STRING = re.compile(_RAW_OPENING)
_SEEMING_COMMENTS = re.compile(_BLOCK_COMMENT + _BLANKS + rb"\#?")
_SEEMING_DIRECTIVE = re.compile(
    rb"\n%b\#%b(?:inc|imp|def|if|el|end|/\*)|\*/%b\#" % (_BLANKS, _BLANKS, _BLANKS)
)
_COMMENTS = re.compile(rb"(%b)|%b" % (_STRING, _COMMENT))
_NO_CODE = re.compile(rb"(?:[\s;\x1a]++|%b|\#[ \t]*+(?:pragma|ident)(?>%b))*+" % (_COMMENT, _REST))


def directives(text: bytes) -> Iterator[re.Match[bytes]]:
    """Each match has the directive's word, the header name after it if there is one, and the rest.

    `text` begins with a line end and has no splices. Only a block comment or a raw string can hide a line
    that starts with `#`. Where none might, as in most files, searching for such lines is five times as fast
    as stepping over every literal.
    """
    end = text.find(b"\n", text.rfind(b"#"))
    comments = b"\0".join(_SEEMING_COMMENTS.findall(text, 0, end if end > 0 else len(text)))
    hidden = b"#" in comments and _SEEMING_DIRECTIVE.search(comments)
    if hidden or _RAW_STRING.search(text, 0, text.rfind(b'"') + 18):
        return _between_literals(text)
    return _AT_LINE_START.finditer(text)


def _between_literals(text: bytes) -> Iterator[re.Match[bytes]]:
    position, raw_strings = 0, True
    while position < len(text) and (code := _UP_TO_DIRECTIVE.match(text, position)):
        position = code.end()
        if opening := code[1]:
            # One that never closes is no raw string. The next is not tried, which would take quadratic time.
            end = text.find(b")" + opening[1:-1] + b'"', position) if raw_strings else -1
            if raw_strings := end >= 0:
                position = end + len(opening)
        elif found := _DIRECTIVE_HERE.match(text, position):
            before = text[text.rfind(b"\n", 0, position) + 1 : position].strip()
            if found[1] and (not before or before.endswith(b"*/")):
                yield found
            position = found.end()


def without_comments(text: bytes) -> bytes:
    return (_COMMENTS.sub(lambda found: found[1] or b" ", text) if b"/" in text else text).strip()


def holds_no_code(text: bytes, start: int, end: int) -> bool:
    return bool(_NO_CODE.fullmatch(text, start, end))
