"""The report page: one HTML file that holds its data, its style and its scripts."""

import base64
import hashlib
import html
import json
from collections import Counter
from importlib import resources
from string import Template

from incgraph.prose import counted
from incgraph.reports import routes, sizes
from incgraph.reports.report import Row, Subject
from incgraph.views.picture import edges_among
from incgraph.views.text import printable

CUTS = 200

# In this order: each uses what those before it define, and the tables show before plotly is parsed.
_SCRIPTS = ("base.js", "tables.js", "matrix.js", "search.js")
_CHART_SCRIPT = "treemap.js"
_FIGURES = ("bytes", "direct", "dependents", "sources", "cost", "expanded", "cycle")


def gather(subject: Subject) -> Row:
    """What the page shows. Files and includes are columns, and an include names its files by number."""
    # First, since it computes the costs that the files' rows hold.
    cuts = sizes.cuts(subject, limit=CUTS) if subject.snapshot.info.sources else None
    info, cycles, size_notes = subject.snapshot.info, routes.cycles(subject), sizes.size_notes(subject)
    everything = subject.snapshot.ask("details", paths=None)
    files = [row for row in everything if subject.keeps(row["path"])]
    number = {row["path"]: index for index, row in enumerate(files)}
    edges = edges_among(files)
    hidden_includers = Counter(
        hop[0] for row in everything if row["path"] not in number for hop in row["includes"]
    )
    loaded = {row["name"]: row["loaded_at"] for row in subject.snapshot.ask("graphs")}

    def named(path: str) -> int | str:
        return number.get(path, printable(path))

    return {
        "graph": info.name,
        "loaded": loaded.get(info.name),
        "complete": info.complete,
        "overstated": info.overstated,
        "warnings": _warnings(subject, info.files - len(files)),
        "totals": {
            key: getattr(info, key)
            for key in ("files", "externals", "sources", "includes", "reaches", "expanded", "sized")
        }
        | {"cycles": len({row["cycle"] for row in everything} - {None})},
        "sizeNotes": size_notes,
        "files": {
            "path": [printable(row["path"]) for row in files],
            "kind": ["external" if row["external"] else row["kind"] for row in files],
            "hiddenIncludes": [sum(hop[0] not in number for hop in row["includes"]) for row in files],
            "hiddenIncluders": [hidden_includers[row["path"]] for row in files],
            "url": [_web_address(row["url"]) for row in files],
            **{key: [row[key] for row in files] for key in _FIGURES},
        },
        "edges": {
            "from": [number[edge.includer] for edge in edges],
            "to": [number[edge.included] for edge in edges],
            "line": [edge.line or 0 for edge in edges],
            "mark": [
                3 if edge.evidence == "reaches" else 2 if edge.forced else int(bool(edge.conditional))
                for edge in edges
            ],
        },
        "marks": ["", "conditional", "forced", "unknown route"],
        "cuts": {
            "rows": [
                {key: row[key] for key in ("line", "saved_bytes", "sources", "marks")}
                | {"from": named(row["from"]), "to": named(row["to"])}
                for row in (cuts.rows if cuts else ())
            ],
            "notes": [note for note in cuts.notes if note not in size_notes] if cuts else [],
            "truncated": bool(cuts and cuts.truncated),
        },
        "cycles": {
            "rows": [{key: [*map(named, row[key])] for key in ("files", "chain")} for row in cycles.rows],
            "notes": cycles.notes,
        },
    }


def as_html(content: Row) -> str:
    from plotly.offline import get_plotlyjs

    scripts = [*map(_asset, _SCRIPTS), get_plotlyjs(), _asset(_CHART_SCRIPT)]
    warnings = [f'<p class="warning">{html.escape(printable(text))}</p>' for text in content["warnings"]]
    return Template(_asset("page.html")).substitute(
        graph=html.escape(content["graph"]),
        badge="" if content["complete"] else '<a class="badge" href="#summary">Incomplete graph</a>',
        warnings="\n".join(warnings),
        style=_asset("page.css"),
        # Only `<` can end a script element or start a comment in it.
        data=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
        hashes=" ".join(map(_policy_hash, scripts)),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _warnings(subject: Subject, filtered: int) -> list[str]:
    info, gaps = subject.snapshot.info, subject.snapshot.ask("gaps")

    def causes(effect: str) -> str:
        kinds = [f"{gap['problem']} ({gap['count']:,})" for gap in gaps if gap["effect"] == effect]
        kinds += [f"unknown routes ({info.reaches:,})"] * (effect == "hides" and info.reaches > 0)
        return f" Causes: {', '.join(kinds)}. Run “incgraph doctor” for details." if kinds else ""

    warnings = []
    if not info.complete:
        warnings.append(
            "The graph is incomplete, so this page is partial: includes may be missing, "
            f"counts are lower bounds, and costs may be off either way.{causes('hides')}"
        )
    if info.overstated:
        warnings.append(
            "Some include lines lead to different files for different sources, and the graph holds them all, "
            f"so counts may be too high.{causes('overstates')}"
        )
    if filtered:
        warnings.append(
            f"The filters leave out {counted(filtered, 'file')}. "
            "The totals, and each file's figures, still count the whole graph."
        )
    return warnings


def _web_address(url: str | None) -> str | None:
    return url if url and url.startswith(("https://", "http://")) else None


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("assets", name).read_text("utf-8")


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
