"""Parses a ninja manifest, such as `build.ninja`, and the files that it includes.

Ninja's own tools are of no use here: they show no variables, and some rewrite the build's logs. Most of a
manifest is the compile flags under its `build` statements. That text is kept as it is, and parsed only when
one of its variables is asked for.
"""

import os
import re
import shlex
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from incgraph.errors import FileError
from incgraph.files.text import read_text
from incgraph.limits import MAX_NESTING, MIB

_LONGEST_VALUE = 16 * MIB
# A line at the margin, with the indented lines under it.
_STATEMENT = re.compile(r"^([^\s#][^\n]*+)((?:\n(?: [^\n]*+|#[^\n]*+))*+)", re.M)
_CONTINUATION = re.compile(r"^ *+#[^\n]*+|(\$\$)|\$\n *+", re.M)
_BINDING = re.compile(r"^ *+([\w.-]++) *+= *+([^\n]*+)", re.M)
_ESCAPE = re.compile(r"\$(?:([$ :])|\{([\w.-]++)\}|([\w-]++))", re.A)
# A path, or one of the separators `:`, `|`, `||` and `|@`.
_TOKEN = re.compile(r"(?:[^$ :|]++|\$.)++|\|[|@]?|:")

_Variables = ChainMap[str, str]
_Rules = ChainMap[str, dict[str, str]]


class BuildStatement(NamedTuple):
    """`build OUTPUTS: RULE EXPLICIT | IMPLICIT || ORDER_ONLY`, which ninja also calls an edge."""

    rule: str
    outputs: list[str]
    explicit: list[str]
    implicit: list[str]
    order_only: list[str]
    bindings: str  # The indented lines under it.
    rule_bindings: dict[str, str]
    scope: _Variables  # Those of its file.
    file: str

    def value(self, name: str, depth: int = 0) -> str:
        """The statement's own variable `name`, else its rule's, else its file's. Empty if it is not set."""
        if name == "out":
            return self.outputs[0]
        if name in ("in", "in_newline"):
            return shlex.join(self.explicit)
        own = _bound(name, self.bindings, self.scope)
        if own is not None:
            return own
        if name in self.rule_bindings and depth < MAX_NESTING:
            return _expanded(self.rule_bindings[name], lambda each: self.value(each, depth + 1))
        return self.scope.get(name, "")


@dataclass
class Manifest:
    """All that a manifest declares. Paths are as it writes them, with their variables expanded."""

    edges: list[BuildStatement] = field(default_factory=list)
    defaults: list[str] = field(default_factory=list)
    variables: _Variables = field(default_factory=ChainMap)


def read_manifest(folder: str, name: str) -> Manifest:
    """Parses the file `name` as ninja would if it ran in `folder`."""
    manifest = Manifest()
    _read_file(folder, name, manifest, manifest.variables, ChainMap(), ())
    return manifest


def _read_file(
    folder: str, name: str, manifest: Manifest, scope: _Variables, rules: _Rules, includers: tuple[str, ...]
) -> None:
    path = os.path.normpath(os.path.join(folder, name))
    if path in includers or len(includers) > MAX_NESTING:
        raise FileError(path, f"ninja files include each other, or nest more than {MAX_NESTING} deep")
    text = read_text(path)
    if "$\n" in text:  # Joins continued lines. Neither `$$` nor a comment continues one.
        text = _CONTINUATION.sub(lambda found: found[1] or "", text)

    def expanded(text: str) -> str:
        return _expanded(text, lambda name: scope.get(name, ""))

    for line, bindings in _STATEMENT.findall(text):
        keyword, _, rest = line.partition(" ")
        if keyword == "build":
            statement = _build_statement(rest, bindings, rules, scope, path)
            if not statement:
                raise FileError(path, f"expected `build OUTPUTS: RULE INPUTS`, not: {line[:80]}")
            manifest.edges.append(statement)
        elif keyword == "rule":
            rules[rest.strip()] = dict(_BINDING.findall(bindings))
        elif keyword == "default":
            manifest.defaults += map(expanded, _TOKEN.findall(rest))
        elif keyword == "include":
            _read_file(folder, expanded(rest.strip()), manifest, scope, rules, (*includers, path))
        elif keyword == "subninja":  # What it defines stays within it.
            own_scope, own_rules = scope.new_child(), rules.new_child()
            _read_file(folder, expanded(rest.strip()), manifest, own_scope, own_rules, (*includers, path))
        elif binding := _BINDING.match(line):
            variable, value = binding[1], expanded(binding[2])
            if len(value) > _LONGEST_VALUE:  # Each line can double it.
                raise FileError(path, f"{variable} is a variable of over {_LONGEST_VALUE // MIB} MiB")
            scope[variable] = value
        elif keyword != "pool":
            raise FileError(path, f"not a ninja statement: {line[:80]}")


def _build_statement(
    text: str, bindings: str, rules: _Rules, scope: _Variables, file: str
) -> BuildStatement | None:
    """`text` is what follows `build`. None if it lacks an output or a rule."""

    def variable(name: str) -> str:
        own = _bound(name, bindings, scope)
        return scope.get(name, "") if own is None else own

    outputs: list[str] = []
    after: dict[str, list[str]] = {":": [], "|": [], "||": [], "|@": []}  # What follows each separator.
    current = outputs
    for token in _TOKEN.findall(text):
        if token not in after:
            current.append(_expanded(token, variable) if "$" in token else token)
        elif token == ":" or current is not outputs:  # A `|` before the colon only begins more outputs.
            current = after[token]
    if not outputs or not after[":"]:
        return None
    rule, *explicit = after[":"]
    return BuildStatement(
        rule, outputs, explicit, after["|"], after["||"], bindings, rules.get(rule, {}), scope, file
    )


def _bound(name: str, bindings: str, scope: _Variables) -> str | None:
    """The value that the lines `bindings` give to `name`, or None if they do not set it."""
    if name not in bindings:  # Usually this spares parsing them.
        return None
    value = dict(_BINDING.findall(bindings)).get(name)
    if value is None:
        return None
    return _expanded(value, lambda each: scope.get(each, ""))


def _expanded(text: str, variable: Callable[[str], str]) -> str:
    """`text` with its escapes resolved, and with what `variable` gives for each `$name` and `${name}`."""
    return _ESCAPE.sub(lambda found: found[1] or variable(found[2] or found[3]), text)
