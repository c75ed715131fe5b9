"""Puts the page's data, style and scripts into one HTML document."""

import base64
import hashlib
import html
import json
import re
from importlib import resources
from string import Template

from incgraph.reports.report import Row
from incgraph.views.text import printable

# The start of every page, by which a later run knows that it may replace the file.
SIGNATURE = "<!DOCTYPE html>\n<!-- Written by incgraph report. -->"
# The scripts by folder, in the order in which they run. They share one scope, and each uses those before it.
_SCRIPTS = {
    "base": ("data", "figures", "address", "dom", "table", "folders"),
    "graph": ("routes", "losses", "rebuild"),
    "parts": ("bar", "summary", "hotspots", "cuts", "stacking", "matrix", "cycles", "history", "search"),
    "treemap": ("boxes", "layout", "view"),
    "sheets": ("lines", "dependents", "rebuilds", "declarations", "file", "savings", "commit", "dialog"),
}


def as_html(content: Row) -> str:
    """The page for the data that `gather` returned."""
    scripts = [_asset(folder, f"{name}.js") for folder, names in _SCRIPTS.items() for name in names]
    return Template(_asset("page.html")).substitute(
        signature=SIGNATURE,
        graph=html.escape(content["graph"]),
        badge="" if content["complete"] else '<a class="badge" href="#summary">Incomplete graph</a>',
        warnings=_paragraphs("warning", content["warnings"]) + _paragraphs("notice", content["notices"]),
        style=_asset("page.css"),
        # Only `<` can end a script element or start a comment in it.
        data=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
        hashes=" ".join(map(_policy_hash, scripts)),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _paragraphs(kind: str, texts: list[str]) -> str:
    """A paragraph of that CSS class for each text. What a terminal shows in backticks gets quotes."""
    quoted = (re.sub(r"`([^`]*)`", r"“\1”", printable(text)) for text in texts)
    return "".join(f'<p class="{kind}">{html.escape(text)}</p>\n' for text in quoted)


def _asset(*path: str) -> str:
    return resources.files(__package__).joinpath("assets", *path).read_text("utf-8")


def _policy_hash(script: str) -> str:
    """How the page's Content-Security-Policy names a script that may run. No other script can."""
    digest = hashlib.sha256(script.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"
