"""Makes a canned query fit to be pasted, where no command has checked its arguments.

An empty result reads as "nothing is touched". So a branch before the query gives a row that says what is
missing. A user's own query is left as it was written.
"""

import re
import textwrap
from dataclasses import replace

from incgraph.catalogue import Query

# What a query is about, if a graph can lack all of it: the label, and how to get some.
_NEEDS = {
    "units": ("Unit", "units. Load a compile database."),
    "binaries": ("Target", "libraries or programs. Load a build folder."),
    "tests": ("Test", "tests. Load a build folder that lists them."),
}
_NO_FILE = """\
  WHEN NOT EXISTS { (:File {graph: $graph, path: wanted}) }
  THEN 'The graph has no file ' + wanted + coalesce('. Did you mean ' + COLLECT {
    MATCH (near:File {graph: $graph, name: split(wanted, '/')[-1]})
    RETURN near.path ORDER BY near.external, near.path }[0] + '?', '')"""
_BRACKETS = re.compile(r"//.*|'(?:[^'\\]|\\.)*'|[(\[{]|[)\]}]|[^(\[{)\]}'/]+|.")


def guarded(query: Query) -> Query:
    """`query` with that branch, and taking one value where it wants a list."""
    if query.own or "$graph" not in query.text:
        return query
    heading = re.match(r"(?://.*\n)*", query.text)
    assert heading
    first, *others = columns(query)
    row = ", ".join([f"missing AS {first}", *(f"null AS {column}" for column in others)])
    body = f"{_missing(query)}\n{textwrap.fill('RETURN ' + row, 110, subsequent_indent=' ' * 7)}\nUNION ALL\n"
    body += query.text[heading.end() :]
    for name in query.lists:
        body = re.sub(rf"(?<!\[\] \+ )\${name}\b", f"([] + ${name})", body)
    return replace(query, text=heading[0] + body)


def check(query: Query) -> str | None:
    """That branch as a query of its own."""
    return None if query.own or "$graph" not in query.text else f"{_missing(query)}\nRETURN missing"


def columns(query: Query) -> list[str]:
    """The names in the last RETURN that no bracket holds."""
    outer, depth = [], 0
    for piece in _BRACKETS.findall(query.text):
        depth += (piece in "([{") - (piece in ")]}")
        if not depth and not piece.startswith(("//", "'")):
            outer.append(piece)
    items = re.split(r"\b(?:ORDER BY|SKIP|LIMIT)\b", "".join(outer).rpartition("RETURN")[2])[0]
    return [item.split()[-1] for item in items.split(",")]


def _missing(query: Query) -> str:
    files = " + ".join(f"${name}" for name in query.files)
    lines = [
        *([f"UNWIND [] + {files} AS wanted"] if files else []),
        "WITH DISTINCT CASE",
        "  WHEN NOT EXISTS { (:Graph {name: $graph}) } THEN 'There is no graph named ' + $graph",
    ]
    if query.name in _NEEDS:
        label, advice = _NEEDS[query.name]
        lines.append(f"  WHEN NOT EXISTS {{ (:{label} {{graph: $graph}}) }} THEN 'The graph has no {advice}'")
    if files:
        lines.append(_NO_FILE)
    return "\n".join([*lines, "  END AS missing WHERE missing IS NOT NULL"])
