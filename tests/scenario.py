"""The `project` fixture: a graph on the real server, and the CLI to ask it with."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from files import write
from incgraph.cli import main
from incgraph.facts import Include, Reach

CHECKOUT = Path(__file__).parents[1]
EXAMPLE = CHECKOUT / "examples" / "weather"
INCGRAPH = [sys.executable, "-m", "incgraph"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Project:
    def __init__(self, database, name, folder, capsys):
        self.database = database
        self.name = name
        self.folder = folder
        self.graph = database.graph(name)
        self._capsys = capsys

    def load(self, *facts, **options):
        """Loads facts, which may be written as "a.c -> a.h" for an include and "a.c ~> b.h" for a reach."""
        return self.database.load_facts(map(_fact, facts), **{"graph": self.name, **options})

    def write(self, files):
        """Writes {path: text} into the project's folder, and returns the folder."""
        return write(self.folder, files)

    def run(self, *arguments):
        """The CLI, in this process, with this graph as its default."""
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([*map(str, arguments)])
        return Outcome(ended.value.code, *self._capsys.readouterr())

    def json(self, *arguments):
        outcome = self.run(*arguments, "--format", "json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    def rows(self, *arguments, keys="path"):
        """The rows of a report, as values for one key and as tuples for "several keys"."""
        return pick(self.json(*arguments)["rows"], keys)

    def error(self, *arguments, status=2):
        outcome = self.run(*arguments)
        assert (outcome.status, outcome.out) == (status, ""), outcome.err
        return outcome.err

    def cypher(self, text, **params):
        """Runs anything, writes too, past the product's guards."""
        return self.database.connection().write(lambda tx: tx.run(text, graph=self.name, **params).data())


def pick(rows, keys):
    names = keys.split()
    return [tuple(row[name] for name in names) if len(names) > 1 else row[keys] for row in rows]


def _fact(fact):
    if not isinstance(fact, str):
        return fact
    return Include(*fact.split(" -> ")) if " -> " in fact else Reach(*fact.split(" ~> "))
