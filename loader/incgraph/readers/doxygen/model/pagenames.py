"""Reads and writes Doxygen's page ids, and the links that hold them.

A file's page is named after the file, with each special character escaped, and with as many folders as it
takes to tell it from other files of that name. So `net_2util_8h` stands for a path that *ends* in
`net/util.h`. With `CASE_SENSE_NAMES = NO`, a capital is written as `_` and the small letter.

Two kinds of id cannot be decoded: the *short* ones of `SHORT_NAMES`, such as `a00062`, and the *hashed* ones,
in which the end of an over-long id is replaced by an MD5.
"""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

_CHARACTERS = {
    "__": "_",
    **{f"_{digit}": character for digit, character in zip("123456789", ":/<>*&|.!", strict=True)},
    **{
        f"_0{digit}": character
        for digit, character in zip("0123456789abcdefghijkl", ", {}?^%()+=$\\@][#\"~';`", strict=True)
    },
}
_CODES = {character: code for code, character in _CHARACTERS.items()}

# `_x` and two hex digits is one byte of a character beyond ASCII. But `_x` is also a capital X, as in
# `_x86_8h` for `X86.h`. So `_x80` to `_x99` with decimal digits count as bytes only within a UTF-8 sequence.
_CONTINUATION = "(?:_x[89AB][0-9A-F])"
_ESCAPE = re.compile(
    rf"(?P<bytes>_x[CD][0-9A-F]{_CONTINUATION}|_xE[0-9A-F]{_CONTINUATION}{{2}}"
    rf"|_xF[0-9A-F]{_CONTINUATION}{{3}}|_x[A-F][0-9A-F]|_x[89][A-F])|_0[0-9a-l]|_[1-9_a-z]"
)
# A byte that is not valid UTF-8 is decoded as `\xNN`.
_STRAY_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")
_STRAY_START = re.compile(r"\A(?:\\x[89ab][0-9a-f])+")
_SHORT = re.compile(r"a(\d{5,9})")
_HASHED = re.compile(r".{96}[0-9a-f]{32}")
_HASHED_FROM_LENGTH = 128
_LISTING = "_source"
# A link within the site. The two folders, as in `d9/d49/`, come from `CREATE_SUBDIRS`.
_OWN_ADDRESS = re.compile(r"(?:\./|\.\./\.\./)?((?:d[0-9a-f]/d[0-9a-f]{2}/)?[^/:]+)")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z+]{0,7}\d{0,2}\Z")
_NOT_A_FILE = re.compile(r"class|struct|union|interface|namespace|concept|group__|dir_|md_")


class Link(NamedTuple):
    """Where an `href` leads."""

    page: str
    address: str  # Relative to the HTML root if `own`, else as written.
    own: bool = True  # False for another project's page, known through a tag file.
    listing: bool = False  # To the source listing, not the file's page.
    member: bool = False  # To a place within the page.


def decode(page: str) -> str | None:
    """The end of the path that `page` stands for, or None for a short or a hashed id."""
    if _SHORT.fullmatch(page) or _HASHED.fullmatch(page):
        return None
    return _ESCAPE.sub(_unescape, page)


def _unescape(match: re.Match[str]) -> str:
    code = match[0]
    if match["bytes"]:
        return bytes.fromhex(code.replace("_x", "")).decode(errors="backslashreplace")
    return _CHARACTERS.get(code) or code[1].upper()


def known_end(page: str) -> str | None:
    """Like `decode`, but if the id begins in the middle of a UTF-8 character, without the rest of that."""
    decoded = decode(page)
    if decoded and "/" in decoded:
        return _STRAY_START.sub("", decoded)
    return decoded


def stands_for(page: str, path: str) -> bool:
    """Whether `page` can be the id of the file at `path`, ignoring case."""
    end = known_end(page)
    if not end:
        return False
    if ends_with(path.lower(), end.lower()):
        return True
    # The id's first folder may be only the end of that folder's name: see `naming.siblings`.
    if "/" in end and path.lower().endswith(end.lower()):
        return True
    has_raw_bytes = not page.isascii() or "\\x" in page
    return has_raw_bytes and _fits_with_dropped_bytes(decode(page) or "", path)


def _fits_with_dropped_bytes(decoded: str, path: str) -> bool:
    """Whether `decoded` is the end of `path` with some bytes left out.

    With `ALLOW_UNICODE_NAMES`, Doxygen 1.9.4 drops the byte after each character beyond ASCII.
    """
    escaped = decoded.encode(errors="replace")
    kept = _STRAY_BYTE.sub(lambda byte: bytes.fromhex(byte[1].decode()), escaped).lower()
    most_dropped = sum(byte > 0x7F for byte in kept)
    end_of_path = iter(path.encode(errors="replace").lower()[-len(kept) - most_dropped :])
    # `in` consumes the iterator, so this asks whether the bytes occur in the same order.
    return all(byte in end_of_path for byte in kept)


def encode(name: str, *, case_sense: bool) -> str:
    """The id for the file name `name`, before `shorten`. `case_sense` is the value of `CASE_SENSE_NAMES`."""
    pieces = []
    for character in name:
        if not character.isascii():
            pieces += [f"_x{byte:02X}" for byte in character.encode(errors="replace")]
        elif character.isupper() and not case_sense:
            pieces.append("_" + character.lower())
        else:
            pieces.append(_CODES.get(character, character))
    return "".join(pieces)


def shorten(name: str) -> str:
    """`name` as Doxygen writes it to disk: an over-long one ends in its own MD5."""
    if len(name) < _HASHED_FROM_LENGTH:
        return name
    return name[: _HASHED_FROM_LENGTH - 32] + hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()


def is_hashed(page: str) -> bool:
    return bool(_HASHED.fullmatch(page))


def short_number(page: str) -> int | None:
    """The number in a `SHORT_NAMES` id."""
    match = _SHORT.fullmatch(page)
    return int(match[1]) if match else None


def is_file_id(page: str) -> bool:
    """Whether `page` decodes to a name with an extension."""
    return "_8" in page and bool(_EXTENSION.search(decode(page) or ""))


def is_other_id(page: str) -> bool:
    """Whether `page` is surely that of a class, a folder or the like."""
    return bool(_NOT_A_FILE.match(page)) and not is_file_id(page) and not is_hashed(page)


def split_listing(stem: str) -> tuple[str, bool]:
    """The page id in a file name without its extension, and whether that file is the source listing."""
    page = stem.removesuffix(_LISTING)
    # `__` is an escaped underscore, so `a__source` is the page of a file named `a_source`.
    splits_an_escape = (len(page) - len(page.rstrip("_"))) % 2 == 1
    if page == stem or splits_an_escape:
        return stem, False
    return page, True


@lru_cache(maxsize=1 << 16)
def parse_link(href: str) -> Link:
    """Where `href` leads. It is an ordinary address, or in maps and dot files `$page.html` or
    `tagfile$page.html`.
    """
    tag_file, _, target = href.strip().rpartition("$")
    address, anchor, _ = target.partition("#")
    name = unquote(address.rpartition("/")[2])
    page, listing = split_listing(name.partition(".")[0])
    own = None if tag_file else _OWN_ADDRESS.fullmatch(address)
    return Link(page, own[1] if own else address, own=bool(own), listing=listing, member=bool(anchor))


def ends_with(path: str, suffix: str) -> bool:
    """Whether `suffix` is the end of `path`, in whole components."""
    return path == suffix or path.endswith("/" + suffix)
