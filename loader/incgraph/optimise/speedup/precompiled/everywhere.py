"""Proves the header of `pch --write`, which is to be forced into every translation unit."""

from collections.abc import Iterator
from contextlib import contextmanager

from incgraph.build.units import language
from incgraph.errors import InputError
from incgraph.optimise.prover import ForcedHeader, Group, GroupProver, Source
from incgraph.optimise.speedup.build import PlainBuild
from incgraph.optimise.speedup.precompiled.harm import harmful_includes
from incgraph.reports.report import ReportContext
from incgraph.reports.sizes import HeaderLines, HeaderProof, ProveHeader
from incgraph.workers import cores
from incgraph.workspace.stored_build import NoCodeError, open_stored_build

_NO_COMMANDS = "the graph has no compile commands"


@contextmanager
def prove_everywhere(context: ReportContext) -> Iterator[ProveHeader]:
    """A function that judges a header on all the units of the graph's build, as they are on disk today."""
    try:
        opened = open_stored_build(context.snapshot.info, exact=True)
        obstacle = None if opened.units else _NO_COMMANDS
    except InputError as error:
        obstacle = _NO_COMMANDS if isinstance(error, NoCodeError) else str(error).partition("\n")[0]
    if obstacle:
        yield lambda lines: HeaderProof(harmful={}, units=0, obstacle=obstacle)
        return
    build = PlainBuild(opened, command="pch --write")
    with GroupProver(build.project, build.originals, jobs=cores()) as prover:
        yield lambda lines: _prove(context, build, prover, lines)


def _prove(context: ReportContext, build: PlainBuild, prover: GroupProver, lines: HeaderLines) -> HeaderProof:
    unprovable = dict(build.unprovable)
    includes_for = {source: lines.get(language(source.unit), ()) for source in build.sources}
    affected = [source for source in build.sources if source not in unprovable and includes_for[source]]
    for source in affected:
        prover.start_alone(source)
    for done, source in enumerate(affected):
        context.progress("Compiling each source without the header", done, len(affected))
        if errors := prover.as_built(Group((source,))).errors or prover.alone(source).errors:
            unprovable[source] = errors[0].reason
    sources = [source for source in affected if source not in unprovable]

    context.progress("Compiling each source with the header", 0, None)
    harmful: dict[str, str] = {}
    jobs = [Group((source,), ForcedHeader(includes_for[source])) for source in sources]
    for job in prover.failures(jobs):
        [source] = job.sources
        rest = [include for include in includes_for[source] if include not in harmful]
        for include, reason in harmful_includes(prover, job, rest).items():
            harmful[include] = f"in {build.name(source)}, {reason}"
    return HeaderProof(harmful, len(sources), _obstacle(build, unprovable))


def _obstacle(build: PlainBuild, unprovable: dict[Source, str]) -> str | None:
    """Why the proof does not cover every source, or None."""
    if not unprovable:
        return None
    source, cause = next(iter(unprovable.items()))
    more = f" and {len(unprovable) - 1:,} more" if len(unprovable) > 1 else ""
    return f"{build.name(source)}{more} cannot be compared: {cause}"
