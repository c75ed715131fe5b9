"""Writes a canned query as text to paste into Neo4j Browser, with values for its parameters."""

import math
import re
from collections.abc import Mapping
from typing import Any

from incgraph.catalogue import ALL_ROWS, Query
from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.views import binding

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
# A string, a number or a flat list. Any other value needs parentheses when it stands for a parameter.
_ONE_TOKEN = re.compile(r"'(?:[^'\\]|\\.)*'|[\w.]+|\[(?:'(?:[^'\\]|\\.)*'|[\w., ])*\]")
# A value that is written into a query gets a comment with its parameter's name, except for these two.
_EVIDENT = ("graph", "limit")


def literal(value: Any) -> str:
    """A JSON value as a Cypher literal."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case str():
            return f"'{_escape_unprintable(storable(value).translate(_ESCAPES))}'"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            return "{" + ", ".join(f"{_key(key)}: {literal(item)}" for key, item in value.items()) + "}"
        case int() if -(2**63) <= value < 2**63:
            return str(value)
        case float() if math.isfinite(value):
            return repr(value).replace("e+", "e")
        case _:
            raise InputError(f"Cypher has no number as large as {value}")


def as_script(query: Query, graph: str, params: Mapping[str, Any]) -> str:
    """`:param` lines and the query. Browser runs it at one go, but shows no rows for any script."""
    lines = [f":param {name} => {value};" for name, value in literals(query, graph, params).items()]
    ends_in_comment = "//" in query.text.rpartition("\n")[2]
    end = "\n;" if ends_in_comment else ";"
    # The parameters can be set anew, and a limit of 0 then means all, as it does on the command line.
    no_zero = {} if query.own else {"limit": f"CASE $limit WHEN 0 THEN {ALL_ROWS} ELSE $limit END"}
    return _escape_unprintable("\n".join([*lines, query.filled(no_zero)]) + end)


def as_statement(query: Query, graph: str, params: Mapping[str, Any]) -> str:
    """The query with the values written in: one statement, so Browser shows its result.

    A canned query has each value once, at its top. Any other has them in the place of its parameters.
    """

    def operand(name: str, value: str) -> str:
        label = "" if name in _EVIDENT else f"/*{name}*/ "
        return label + (value if _ONE_TOKEN.fullmatch(value) else f"({value})")

    values = literals(query, graph, params)
    if binding.can_bind(query):
        return _escape_unprintable(binding.with_values_on_top(query, values))
    return _escape_unprintable(query.filled({name: operand(name, value) for name, value in values.items()}))


def escaped(letter: str) -> str:
    """The character as `\\uXXXX`, which Neo4j reads anywhere in a query, in comments and names too."""
    code_units = letter.encode("utf-16-be", "surrogatepass").hex(" ", 2).upper().split()
    return "".join(f"\\u{unit}" for unit in code_units)


def literals(query: Query, graph: str, params: Mapping[str, Any]) -> dict[str, str]:
    """Each parameter's value in Cypher: the one given, else its example."""
    examples = {name: value for name, value in query.examples.items() if name != "graph"}
    return {"graph": literal(graph), **examples, **{name: literal(value) for name, value in params.items()}}


def _key(key: str) -> str:
    """A map's key, in backticks."""
    quoted = storable(key).replace("\\", escaped("\\")).replace("`", "``")
    return "`" + _escape_unprintable(quoted, keep="") + "`"


def _escape_unprintable(text: str, keep: str = "\n\t") -> str:
    return "".join(letter if letter.isprintable() or letter in keep else escaped(letter) for letter in text)
