import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from incgraph.facts import Fact, Root
from incgraph.readers.code.disk import Disk, parent
from incgraph.readers.code.edges import Edges
from incgraph.readers.code.places import EVERY_UNIT, Places
from incgraph.readers.code.project import CODE_SUFFIXES, Project, choose_root, suffix
from incgraph.readers.code.scans import Scans
from incgraph.readers.code.tree_resolver import TreeResolver
from incgraph.readers.code.walk import Walk
from incgraph.readers.code.workers import Workers
from incgraph.readers.options import ReadOptions


def facts(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    tops = [os.path.realpath(path) for path in paths]
    disk = Disk()
    root = choose_root(options, [top if os.path.isdir(top) else parent(top) for top in tops])
    project = Project(root, disk, options.exclude)
    yield Root(root)
    files = [path for top in tops for path in (project.files(top) if os.path.isdir(top) else [top])]
    places = Places(disk.real)
    resolver = TreeResolver(project, places, files, [os.path.realpath(at) for at in options.include_dirs], [])
    for path in files:
        if suffix(path) in CODE_SUFFIXES:
            places.at(path)
    with Workers() as workers:
        scans = Scans(workers, options.progress)
        walk = Walk(places, resolver, scans)
        walk.follow()
        for place in places.all.values():
            place.units = EVERY_UNIT
        edges = Edges(project, scans)
        yield from edges.of_walk(walk)
        yield from edges.files(None)
    yield from edges.skipped()
    yield from edges.findings.problems(resolver.is_projects)
