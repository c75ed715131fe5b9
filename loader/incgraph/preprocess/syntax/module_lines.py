"""Reads the `module` and `import` lines of C++20 for the scan, which expands no macro in them."""

import os
import re

from incgraph.preprocess.syntax.lexer import holds_no_code, without_comments

_MODULE_NAME = re.compile(rb"((?:[\w$.\x80-\xff]|\s*+[.:]\s*+)++)\s*+(?:\[\[[^;]*+)?;")
_GLOBAL_FRAGMENT = re.compile(rb"\n[ \t]*+module\s*+;")


def imported_header(line: re.Match[bytes]) -> str | None:
    """The `"name"` or `<name>`, if the line imports a header unit."""
    word, name, rest = line.groups()
    if word == b"cxx_import" and name and without_comments(rest).startswith((b";", b"[[")):
        return os.fsdecode(name)
    return None


class ModuleLines:
    """Takes one file's module lines in order, and tells which modules it needs and which it provides."""

    def __init__(self, text: bytes) -> None:
        self.provides: str | None = None  # `module` or `module:partition`
        self._text = text
        self._own_module = ""
        self._has_declaration = False

    def needed_by(self, line: re.Match[bytes]) -> str | None:
        """The full name of the module or partition that the line imports, if it imports one."""
        word, header, rest = line.groups()
        if header or not (named := _MODULE_NAME.match(without_comments(rest))):
            return None
        name = os.fsdecode(b"".join(named[1].split()))
        if word == b"cxx_import":
            return self._own_module + name if name.startswith(":") else name
        is_first = not self._has_declaration
        self._has_declaration = True
        is_exported = word == b"cxx_export_module"
        if name.startswith(":"):  # `module :private;`
            return None
        if not (is_exported or (is_first and self._may_declare_module(line))):
            return None
        self._own_module = name.partition(":")[0]
        if not is_exported and name == self._own_module:  # An implementation imports its interface.
            return name
        self.provides = name
        return None

    def _may_declare_module(self, line: re.Match[bytes]) -> bool:
        """After other code and without a global module fragment, `module name;` declares a variable."""
        end = line.start()
        return bool(_GLOBAL_FRAGMENT.search(self._text, 0, end)) or holds_no_code(self._text, 0, end)
