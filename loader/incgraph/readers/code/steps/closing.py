"""States what can be said only once all includes are known: the problems for `doctor`, and the files."""

from collections.abc import Iterator

from incgraph.facts import Fact, Note, Problem
from incgraph.files.disk import parent
from incgraph.prose import counted
from incgraph.readers.code.collect.advice import Advice
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.unresolved import UnresolvedNames
from incgraph.readers.code.inputs import CodeInputs
from incgraph.readers.code.steps.includes import FollowedBuild, FollowedTree, project_folders
from incgraph.readers.options import ReadOptions


def include_problems(
    inputs: CodeInputs,
    build: FollowedBuild,
    tree: FollowedTree,
    collector: IncludeCollector,
    options: ReadOptions,
) -> list[Problem]:
    """The rows of `doctor` for the includes that were not resolved, or not to one file."""
    project = collector.project

    def candidate_files() -> list[str]:
        """The files that a name which was not found may have meant."""
        if not build.listed:  # The scan of a tree has already tried all its files.
            return []
        # A database in the root, or in a build folder directly below it, shows that all of it is the project.
        has_database = any(project.root in (parent(path), parent(parent(path))) for path in inputs.databases)
        if has_database and project.root != "/":
            folders = [project.root]
        else:
            folders = project_folders(project, build.listed, build.searched, options)
        return [path for folder in folders for path in project.files(folder)]

    advice = Advice(
        options, database=bool(inputs.databases), records=bool(inputs.depfiles or inputs.deps_logs)
    )
    scans = [scan for scan in (build.scan, tree.scan) if scan]
    unresolved = UnresolvedNames(collector.findings, scans, candidate_files, advice)
    return [
        *collector.findings.problems(advice),
        *collector.not_text(),
        *unresolved.problems(build.paths.absent),
    ]


def file_facts(
    inputs: CodeInputs,
    build: FollowedBuild,
    tree: FollowedTree,
    collector: IncludeCollector,
    options: ReadOptions,
) -> Iterator[Fact]:
    """A `File` for each node, and the routes through excluded files."""
    project = collector.project
    if build.listed and not inputs.folders:
        folders = project_folders(project, build.listed, build.searched, options)
        yield from _add_unreached_headers(folders, collector)
    yield from collector.files(tree.files)
    yield from collector.through_excluded()
    outside = sum(not project.holds(path) for path in collector.keys)
    if build.listed and outside and not (options.root or options.system):
        yield Note(
            f"External, since they lie outside {project.root}: {counted(outside, 'file')}. See --root."
        )


def _add_unreached_headers(folders: list[str], collector: IncludeCollector) -> Iterator[Note]:
    """Make nodes of the headers in `folders` that no unit reaches, so that `unused` can list them.

    No unit gives them an include path, so their own includes are not resolved.
    """
    project = collector.project
    before = len(collector.keys)
    for folder in folders:
        for real in filter(project.holds, map(project.disk.real, project.headers(folder))):
            if real not in collector.keys:
                collector.dispensable.add(real)
                collector.key(real)
    if added := len(collector.keys) - before:
        yield Note(
            f"Listed {counted(added, 'header')} that the build does not reach, without their includes."
        )
