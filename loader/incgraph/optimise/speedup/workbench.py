"""What a run has found out so far: each source's own compile, the proved plan, and what was refused."""

from collections.abc import Collection, Iterable

from incgraph.optimise.prover import Group, GroupProver, LinkModel, MergedObject, Source
from incgraph.optimise.speedup.build import PlainBuild
from incgraph.optimise.speedup.goal import Goal
from incgraph.optimise.speedup.plan import Kind, Part, Plan, Precompiled, Refusal, Verdict, sources_of
from incgraph.optimise.speedup.times import BuildTimes
from incgraph.progress import Progress

NOT_LINKED = "no link of this build is known to take its object"


class Workbench:
    """At every moment `plan` is proved as a whole, so a run may stop anywhere."""

    links: LinkModel  # From `compile_sources` on.

    def __init__(
        self, build: PlainBuild, prover: GroupProver, times: BuildTimes, goal: Goal, progress: Progress
    ) -> None:
        self.build = build
        self.prover = prover
        self.times = times
        self.goal = goal
        self.plan = Plan()
        self.refusals: list[Refusal] = []
        self.unprovable = dict(build.unprovable)  # Those that do not compile are added.
        self.has_compiled_sources = False
        self._progress = progress

    def compile_sources(self) -> None:
        """Compiles each source by itself. Any of them may decide what a link takes."""
        sources = [source for source in self.build.sources if source not in self.unprovable]
        for source in sources:
            self.prover.start_alone(source)
        sample = self.times.start_sample([Group((source,)) for source in sources])
        unoptimised, as_built = {}, {}
        for done, source in enumerate(sources):
            self._progress("Compiling each source by itself", done, len(sources))
            alone, built = self.prover.alone(source), self.prover.as_built(Group((source,)))
            if errors := built.errors or alone.errors:
                how = "" if built.errors else " without optimisation"
                self.unprovable[source] = f"it does not compile{how}: {errors[0].reason}"
                continue
            self.times.note(Group((source,)))
            unoptimised[self.build.object(source)] = alone.object
            as_built[self.build.object(source)] = built.object
        self.times.time(sample)
        with_lto = [self.build.object(source) for source in sources if _has_lto(source)]
        self.links = LinkModel(self.build.links, unoptimised, as_built, with_lto)
        self.has_compiled_sources = True

    def why_alone(self, source: Source) -> str | None:
        """Why no group with this source can be proved, or None."""
        if source in self.unprovable:
            return self.unprovable[source]
        if pragma := self.prover.alone(source).pragma:
            return f"`{pragma}` would change how the sources after it are optimised"
        return self.links.why_alone(self.build.object(source))

    def are_links_known(self, sources: Iterable[Source]) -> bool:
        return all(self.links.is_known(self.build.object(source)) for source in sources)

    def link_difference(
        self, plan: Plan, changed: Collection[Group], planned: Collection[Group] = ()
    ) -> str | None:
        """What `plan` changes in the programs that hold a `changed` job, or None.

        The groups in `planned` are not compiled yet, and are taken for the sum of their sources.
        """

        def merged(job: Group) -> MergedObject:
            contents = None if job in planned else self.prover.as_built(job).object
            return MergedObject(tuple(map(self.build.object, job.sources)), contents)

        jobs = [job for job in plan.jobs(self.build.sources) if job.header or len(job.sources) > 1]
        return self.links.difference([*map(merged, jobs)], [*map(merged, changed)])

    def add(self, parts: Collection[Part]) -> str | None:
        """Adds parts whose code is proved. If they would change a link, it returns how, and adds none."""
        plan = self.plan.with_parts(parts)
        changed = [
            job for part in parts for job in (part.jobs() if isinstance(part, Precompiled) else [part])
        ]
        difference = self.link_difference(plan, changed)
        if difference is None:
            self.plan = plan
        return difference

    def remove(self, parts: Collection[Part]) -> None:
        """Takes parts out. The others are added anew, since a link may have depended on those."""
        rest, self.plan = self.plan.without(parts), Plan()
        for group in rest.groups:
            if difference := self.add([group]):
                self.refuse_part(group, difference)
                rest = rest.without([group])
        for part in rest.precompiled:
            if difference := self.add([part]):
                self.refuse_part(part, difference)

    def cost(self, plan: Plan) -> float:
        """The seconds of all the builds that the goal counts."""
        work = self.times.work(plan)
        return sum(seconds * self.goal.builds_that_compile(files).bit_count() for seconds, files in work)

    def refuse(self, sources: Iterable[Source], reason: str, verdict: Verdict = Verdict.REJECTED) -> None:
        """Records why these sources of one target do not share a group."""
        named = tuple(sources)
        self.refusals.append(Refusal(self.build.target(named[0]), Kind.UNITY, named, reason, (), verdict))

    def refuse_part(self, part: Part, reason: str, verdict: Verdict = Verdict.REJECTED) -> None:
        if isinstance(part, Group):
            self.refuse(part.sources, reason, verdict)
        else:
            headers = part.header.includes
            self.refusals.append(Refusal(part.target, Kind.PCH, sources_of(part), reason, headers, verdict))

    def show_progress(self, step: str, done: int, total: int) -> None:
        before = sum(map(self.times.alone, self.build.sources))
        after = sum(self.times.of(job) for job in self.plan.jobs(self.build.sources))
        self._progress(f"{step}, {1 - after / (before or 1):.0%} saved so far", done, total)


def _has_lto(source: Source) -> bool:
    switches = [each for each in source.unit.arguments if each.partition("=")[0] in ("-flto", "-fno-lto")]
    return bool(switches) and switches[-1] != "-fno-lto"
