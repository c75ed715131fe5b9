"""Reads documentation into plain sets, and compares them with a truth."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from incgraph.facts import EXTERNAL, Effect, File, Include, Note, Problem, Reach, Skipped, external_key
from incgraph.readers import doxygen
from incgraph.readers.options import ReadOptions

SHARED = Path(__file__).resolve().parents[3] / "shared"
ARTEFACTS = {
    "dot": ("*.dot",),
    "svg": ("*.svg",),
    "map": ("*.map",),
    "pages": ("*.html", "*.xhtml"),
}


@dataclass
class Loaded:
    facts: list

    def of(self, kind):
        return [fact for fact in self.facts if isinstance(fact, kind)]

    @property
    def includes(self):
        return {(fact.includer, fact.included) for fact in self.of(Include)}

    @property
    def derived(self):
        return {(fact.includer, fact.included) for fact in self.of(Include) if fact.derived}

    @property
    def reaches(self):
        return {tuple(fact) for fact in self.of(Reach)}

    @property
    def files(self):
        return {fact.key for fact in self.of(File)}

    @property
    def problems(self):
        return {fact.problem for fact in self.of(Problem)}

    @property
    def notes(self):
        return " ".join(fact.text for fact in self.of(Note))

    @property
    def complete(self):
        return not self.of(Skipped) and all(fact.effect is not Effect.HIDES for fact in self.of(Problem))


def load(*paths, **options):
    return Loaded(list(doxygen.read([Path(path) for path in paths], ReadOptions(**options))))


def read_truth(path):
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
    return {
        (includer, name if resolved == "yes" else external_key(name)) for includer, name, resolved in rows
    }


def internal(edges):
    return {edge for edge in edges if not edge[1].startswith(EXTERNAL)}


def in_full(edges, truth):
    """`edges`, with each path that is the end of just one path in `truth` written out."""
    paths = {path for edge in truth for path in edge if not path.startswith(EXTERNAL)}

    def full(name):
        longer = [path for path in paths if path.endswith("/" + name)] if name not in paths else []
        return longer[0] if len(longer) == 1 else name

    names = {name: full(name) for name in {name for edge in edges for name in edge}}
    return {(names[includer], names[included]) for includer, included in edges}


def only(html, artefact, target):
    """Fill the folder `target` with one artefact of `html`, and return it. None if there is none."""
    files = [file for pattern in ARTEFACTS[artefact] for file in html.rglob(pattern)]
    if not any(re.search(r"_8|^a\d{5}", file.name) for file in files):  # Icons are SVG too.
        return None
    for file in files:
        copy = target / file.relative_to(html)
        copy.parent.mkdir(parents=True, exist_ok=True)
        os.link(file, copy)
    return target
