"""Parses ninja's files. Ninja's own tools show no variables, and some rewrite the build's logs."""

import os
import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from incgraph.errors import FileError
from incgraph.files.text import read_text
from incgraph.limits import MAX_NESTING, MIB

_LONGEST_VALUE = 16 * MIB
# A line at the margin, with the indented lines under it. Most of those are flags, and are never looked at.
_STATEMENT = re.compile(r"^([^\s#][^\n]*+)((?:\n(?: [^\n]*+|#[^\n]*+))*+)", re.M)
_CONTINUATION = re.compile(r"^ *+#[^\n]*+|(\$\$)|\$\n *+", re.M)
_BINDING = re.compile(r"^ *+([\w.-]++) *+= *+([^\n]*+)", re.M)
_ESCAPE = re.compile(r"\$(?:([$ :])|\{([\w.-]++)\}|([\w-]++))", re.A)
_WORD = re.compile(r"(?:[^$ :|]++|\$.)++|\|[|@]?|:")


class BuildStatement(NamedTuple):
    rule: str
    outputs: list[str]
    explicit: list[str]
    implicit: list[str]
    order_only: list[str]
    bindings: str
    rule_bindings: dict[str, str]
    scope: ChainMap[str, str]
    file: str

    def value(self, name: str, depth: int = 0) -> str:
        """The edge's own variable, else its rule's, else its file's."""
        if name == "out":
            return self.outputs[0]
        if (own := _bound(name, self.bindings, self.scope)) is not None:
            return own
        if name in self.rule_bindings and depth < MAX_NESTING:
            return _expanded(self.rule_bindings[name], lambda each: self.value(each, depth + 1))
        return self.scope.get(name, "")


@dataclass
class Manifest:
    """Paths are as written."""

    edges: list[BuildStatement] = field(default_factory=list)
    defaults: list[str] = field(default_factory=list)
    variables: ChainMap[str, str] = field(default_factory=ChainMap)


def read_manifest(folder: str, name: str) -> Manifest:
    manifest = Manifest()
    _read(folder, name, manifest, manifest.variables, ChainMap(), ())
    return manifest


def _read(
    folder: str,
    name: str,
    manifest: Manifest,
    scope: ChainMap[str, str],
    rules: ChainMap[str, dict[str, str]],
    within: tuple[str, ...],
) -> None:
    path = os.path.normpath(os.path.join(folder, name))
    if path in within or len(within) > MAX_NESTING:
        raise FileError(path, f"ninja files include each other, or nest more than {MAX_NESTING} deep")
    text = read_text(path)
    if "$\n" in text:
        text = _CONTINUATION.sub(lambda found: found[1] or "", text)

    def variable(name: str) -> str:
        return scope.get(name, "")

    for line, bindings in _STATEMENT.findall(text):
        keyword, _, rest = line.partition(" ")
        if keyword == "build":
            if not (edge := _edge(rest, bindings, rules, scope, path)):
                raise FileError(path, f"expected `build OUTPUTS: RULE INPUTS`, not: {line[:80]}")
            manifest.edges.append(edge)
        elif keyword == "rule":
            rules[rest.strip()] = dict(_BINDING.findall(bindings))
        elif keyword == "default":
            manifest.defaults += [_expanded(word, variable) for word in _WORD.findall(rest)]
        elif keyword in ("include", "subninja"):
            inner = (scope, rules) if keyword == "include" else (scope.new_child(), rules.new_child())
            _read(folder, _expanded(rest.strip(), variable), manifest, *inner, (*within, path))
        elif binding := _BINDING.match(line):
            value = scope[binding[1]] = _expanded(binding[2], variable)
            if len(value) > _LONGEST_VALUE:  # Each line can double it.
                raise FileError(path, f"{binding[1]} is a variable of over {_LONGEST_VALUE // MIB} MiB")
        elif keyword != "pool":
            raise FileError(path, f"not a ninja statement: {line[:80]}")


def _edge(
    text: str, bindings: str, rules: ChainMap[str, dict[str, str]], scope: ChainMap[str, str], file: str
) -> BuildStatement | None:
    outputs: list[str] = []
    inputs: dict[str, list[str]] = {":": [], "|": [], "||": [], "|@": []}
    current = outputs

    def variable(name: str) -> str:
        own = _bound(name, bindings, scope)
        return scope.get(name, "") if own is None else own

    for word in _WORD.findall(text):
        if word not in inputs:
            current.append(_expanded(word, variable) if "$" in word else word)
        elif word == ":" or current is not outputs:
            current = inputs[word]
    if not (outputs and inputs[":"]):
        return None
    rule, *explicit = inputs[":"]
    return BuildStatement(
        rule, outputs, explicit, inputs["|"], inputs["||"], bindings, rules.get(rule, {}), scope, file
    )


def _bound(name: str, bindings: str, scope: ChainMap[str, str]) -> str | None:
    value = dict(_BINDING.findall(bindings)).get(name) if name in bindings else None
    return value and _expanded(value, lambda each: scope.get(each, ""))


def _expanded(text: str, variable: Callable[[str], str]) -> str:
    return _ESCAPE.sub(lambda found: found[1] or variable(found[2] or found[3]), text)
