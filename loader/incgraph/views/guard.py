"""Makes a canned query fit to be pasted, where no command has checked its arguments.

In Browser, a mistyped path or graph name gives an empty result, which reads as "nothing is touched". So a
*guard* is put before the query, joined to it by UNION ALL. It gives no row if all is well, and otherwise one
whose first column says what is missing. A user's own query is left as it was written.
"""

import re
import textwrap
from dataclasses import replace

from incgraph.catalogue import Query

# For each query about nodes that a graph may lack altogether: their label, and the end of the message.
_NEEDS = {
    "units": ("Unit", "units. Load a compile database."),
    "binaries": ("Target", "libraries or programs. Load a build folder."),
    "tests": ("Test", "tests. Load a build folder that lists them."),
    **dict.fromkeys(("trend", "churn", "together"), ("Commit", "commits. Run: incgraph history")),
}
_NO_FILE = """\
  WHEN EXISTS { (:Input {graph: $graph, path: wanted}) }
   AND NOT EXISTS { (:File {graph: $graph, path: wanted}) }
  THEN 'The build reads ' + wanted + ', but no unit includes it. Give its path to `incgraph impact`.'
  WHEN NOT EXISTS { (:File {graph: $graph, path: wanted}) }
  THEN 'The graph has no file ' + wanted + coalesce('. Did you mean ' + COLLECT {
    MATCH (near:File {graph: $graph, name: split(wanted, '/')[-1]})
    RETURN near.path ORDER BY near.external, near.path }[0] + '?', '')"""
_ONE_FILE = "  WHEN $start = $end THEN 'Start and end are one file. For a round trip, run the query cycles.'"
# Splits Cypher into comments, strings, single brackets, and the text between them.
_TOKENS = re.compile(r"//.*|'(?:[^'\\]|\\.)*'|[(\[{]|[)\]}]|[^(\[{)\]}'/]+|.")


def guarded(query: Query) -> Query:
    """`query` with its guard. A parameter that wants a list then also takes a single value."""
    if not _needs_guard(query):
        return query
    heading = re.match(r"(?://.*\n)*", query.text)
    assert heading
    # Both sides of a UNION must return the same columns.
    first, *others = columns(query)
    items = ", ".join([f"missing AS {first}", *(f"null AS {column}" for column in others)])
    returned = textwrap.fill(f"RETURN {items}", 110, subsequent_indent=" " * len("RETURN "))
    body = f"{_find_missing(query)}\n{returned}\nUNION ALL\n{query.text[heading.end() :]}"
    for name in query.lists:  # In Cypher, `[] + x` is a list whether or not `x` is one.
        body = re.sub(rf"(?<!\[\] \+ )\${name}\b", f"([] + ${name})", body)
    return replace(query, text=heading[0] + body)


def guard_alone(query: Query) -> str | None:
    """The guard alone, which returns the column `missing`. None for a query that gets no guard."""
    return f"{_find_missing(query)}\nRETURN missing" if _needs_guard(query) else None


def columns(query: Query) -> list[str]:
    """The names of the query's columns: those of its last RETURN outside any brackets."""
    outer = []
    depth = 0
    for token in _TOKENS.findall(query.text):
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        if depth == 0 and not token.startswith(("//", "'")):
            outer.append(token)
    last_return = "".join(outer).rpartition("RETURN")[2]
    items = re.split(r"\b(?:ORDER BY|SKIP|LIMIT)\b", last_return)[0]
    return [item.split()[-1] for item in items.split(",")]


def _needs_guard(query: Query) -> bool:
    return not query.own and "$graph" in query.text


def _find_missing(query: Query) -> str:
    """Cypher that binds `missing` to a message for each thing that the query needs and the database lacks."""
    files = " + ".join(f"${name}" for name in query.files)
    lines = [f"UNWIND [] + {files} AS wanted"] if files else []
    lines.append("WITH DISTINCT CASE")
    lines.append("  WHEN NOT EXISTS { (:Graph {name: $graph}) } THEN 'There is no graph named ' + $graph")
    if query.name in _NEEDS:
        label, advice = _NEEDS[query.name]
        lines.append(f"  WHEN NOT EXISTS {{ (:{label} {{graph: $graph}}) }} THEN 'The graph has no {advice}'")
    if files:
        lines.append(_NO_FILE)
    if {"start", "end"} <= {*query.files}:
        lines.append(_ONE_FILE)
    lines.append("  END AS missing WHERE missing IS NOT NULL")
    return "\n".join(lines)
