"""What can be said only once all includes are known: the doubts, and the files themselves."""

from collections.abc import Iterator

from incgraph.facts import Fact, Note, Problem
from incgraph.files.disk import parent
from incgraph.prose import counted
from incgraph.readers.code.collect.advice import Advice
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.unresolved import Judge
from incgraph.readers.code.inputs import Inputs
from incgraph.readers.code.steps.includes import FollowedBuild, FollowedTree, project_folders
from incgraph.readers.options import ReadOptions


def doubts(
    inputs: Inputs, build: FollowedBuild, tree: FollowedTree, edges: IncludeCollector, options: ReadOptions
) -> list[Problem]:
    project = edges.project

    def files() -> list[str]:
        if not build.listed:  # A tree's own search has tried the endings.
            return []
        beside = any(project.root in (parent(path), parent(parent(path))) for path in inputs.databases)
        tops = (
            [project.root]
            if beside and project.root != "/"
            else project_folders(project, build.listed, build.searched, options)
        )
        return [path for top in tops for path in project.files(top)]

    advice = Advice(options, bool(inputs.databases), bool(inputs.depfiles or inputs.deps_logs))
    judge = Judge(edges.findings, [scan for scan in (build.scan, tree.scan) if scan], files, advice)
    return [*edges.findings.problems(advice), *edges.not_text(), *judge.problems(build.paths.absent)]


def file_facts(
    inputs: Inputs, build: FollowedBuild, tree: FollowedTree, edges: IncludeCollector, options: ReadOptions
) -> Iterator[Fact]:
    project = edges.project
    if build.listed and not inputs.folders:
        yield from _unreached_headers(project_folders(project, build.listed, build.searched, options), edges)
    yield from edges.files(tree.files)
    yield from edges.through_excluded()
    yield from edges.skipped()
    outside = sum(not project.holds(path) for path in edges.keys)
    if build.listed and outside and not (options.root or options.system):
        yield Note(
            f"External, since they lie outside {project.root}: {counted(outside, 'file')}. See --root."
        )


def _unreached_headers(tops: list[str], edges: IncludeCollector) -> Iterator[Note]:
    """They become nodes, for `unused`. No unit gives them a search path, so they get no includes."""
    project = edges.project
    before = len(edges.keys)
    for top in tops:
        for real in filter(project.holds, map(project.disk.real, project.headers(top))):
            if real not in edges.keys:
                edges.dispensable.add(real)
                edges.key(real)
    if added := len(edges.keys) - before:
        yield Note(
            f"Listed {counted(added, 'header')} that the build does not reach, without their includes."
        )
