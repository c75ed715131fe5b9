"""Rewrites a canned query so that each of its values stands once, at the top, where a reader can change it.

    WITH {graph: 'demo', path: 'base/log.h'} AS given
    CALL { WITH given ... given.path ... }
    RETURN ...

Cypher has no constants, and a variable is lost at each WITH that does not name it. So `given` is added to
every WITH, and brought into every subquery. That would change a WITH which aggregates with no key over no
rows. Our public queries have none, but any other may, and so is not rewritten. The rewriting also
relies on their layout: a line ends after `CALL {`, after `UNION`, and after a WITH that imports variables.
"""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace

from incgraph import catalogue
from incgraph.catalogue import Query
from incgraph.views.guard import columns

_COMMENTS = r"(?:\s*//.*\n)*+"
_IMPORT = r"\s*WITH \w+(?:, \w+)*\n"
# Where a subquery or one side of a union starts, unless it imports variables already.
_START_WITHOUT_IMPORT = re.compile(rf"(\bCALL \{{|\bUNION(?: ALL)?+)\n(?!{_COMMENTS}{_IMPORT})( *)")
# Comments and strings are matched only to step over them.
_WITH = re.compile(r"//.*|'(?:[^'\\]|\\.)*'|(?<!STARTS )(?<!ENDS )\b(WITH (?:DISTINCT )?+)(?!given\b)")


def can_bind(query: Query) -> bool:
    return not query.own and query.name in catalogue.everything() and "$graph" in query.text


def with_values_on_top(query: Query, values: Mapping[str, str]) -> str:
    """`values` are Cypher literals. A LIMIT takes no variable, so there the number is written in."""
    text = re.sub(r"\bLIMIT \$limit\b", f"LIMIT {values.get('limit')}", query.without_examples)
    heading = re.match(r"(?://.*\n)*", text)
    assert heading
    body = replace(query, text=text[heading.end() :])
    names = ["graph", *body.parameters]
    inner = _START_WITHOUT_IMPORT.sub(r"\1\n\2WITH given\n\2", f"CALL {{\n{body.text}\n}}")
    inner = _WITH.sub(lambda found: f"{found[1]}given, " if found[1] else found[0], inner)
    inner = replace(query, text=inner).filled({name: f"given.{name}" for name in names})
    given = ", ".join(f"{name}: {values[name]}" for name in names)
    returned = textwrap.fill(
        f"RETURN {', '.join(columns(query))}", 110, subsequent_indent=" " * len("RETURN ")
    )
    return f"{heading[0]}WITH {{{given}}} AS given\n{inner}\n{returned}"
