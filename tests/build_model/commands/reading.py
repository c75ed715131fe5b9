"""Reads a compile database alone, for tests that look at its units."""

import json

from files import write
from incgraph.build.database import read_database
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import Disk
from incgraph.readers.code.steps.databases import leading_include


def entry(root, command, file="m.c", directory=".", **more):
    key = "command" if isinstance(command, str) else "arguments"
    return {"directory": str(root / directory), "file": file, key: command, **more}


def written(root, *entries):
    return write(root, {"compile_commands.json": json.dumps(entries)}) / "compile_commands.json"


def units(root, *entries):
    return [
        item
        for item in read_database(str(written(root, *entries)), Disk(), leading_include)
        if isinstance(item, TranslationUnit)
    ]
