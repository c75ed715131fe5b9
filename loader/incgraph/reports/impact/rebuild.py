"""What the build compiles, links and tests again after a change, and how long the compiling took."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import fsum

from incgraph.prose import counted
from incgraph.reports.impact.changed import ChangedFiles
from incgraph.reports.report import ReportContext, Row

_UNIT_COLUMNS = ("id", "source", "object", "seconds")


@dataclass(frozen=True)
class Rebuild:
    """If `anything` may rebuild, the figures and the binaries and tests are those of the whole build."""

    anything: list[str]  # The changed files that the build system reads.
    units: list[Row]  # Those known to be compiled again: `id`, `source`, `object` and `seconds`.
    sources: int  # A unity file counts as its members, since all of them are compiled again.
    objects: int
    seconds: float | None  # None if the graph has no times.
    untimed: int  # Objects with no record.
    binaries: list[Row] = field(default_factory=list)  # Of the default build: `target` and `type`.
    optional: list[str] = field(default_factory=list)  # Targets that are linked only when asked for.
    tests: list[str] = field(default_factory=list)
    generated: list[str] = field(default_factory=list)
    # The groups of tests that only their program can list, each with a pattern for their names.
    unlisted: dict[str, str] = field(default_factory=dict)
    members: dict[str, list[str]] = field(default_factory=dict)  # The sources of each unity file.

    def own_sources(self, source: str) -> list[str]:
        """The members of a unity file, or else the source itself."""
        return self.members.get(source, [source])


def find_rebuild(
    context: ReportContext, changed: ChangedFiles, counts: Callable[[str], bool] = bool
) -> Rebuild:
    """Only the units of the sources that `counts` accepts are followed."""
    ask, info = context.snapshot.ask, context.snapshot.info
    has_members = info.unity_files or info.precompiled
    members = {row["path"]: row["members"] for row in ask("members")} if has_members else {}

    def is_followed(source: str) -> bool:
        return counts(source) or any(map(counts, members.get(source, ())))

    units: dict[int, Row] = {}
    targets: dict[str, Row] = {}
    tests: set[str] = set()
    seen = {*changed.files, *changed.generated}
    paths, inputs, everything = sorted(seen), sorted(changed.inputs), bool(changed.planning)
    # A program that is linked again may generate a header, which starts another round.
    while info.units and (paths or inputs or everything):
        opening = context.snapshot.ask_in_bulk("units", _UNIT_COLUMNS, paths=paths)
        fresh = [row for row in opening if row["id"] not in units and is_followed(row["source"])]
        units |= {row["id"]: row for row in fresh}
        ids, paths = [row["id"] for row in fresh], []
        linked = changed.build["targets"] or changed.build["tests"] or inputs
        for row in ask("build-effects", units=ids, inputs=inputs, everything=everything) if linked else ():
            part = row["part"]
            tests.update(row["tests"])
            if row["label"] == "Target":
                targets[part["name"]] = part
            elif row["label"] == "Test":
                tests.add(part["name"])
            elif row["label"] == "Unit" and is_followed(part["source"]):
                units[part["id"]] = {key: part[key] for key in _UNIT_COLUMNS}
            elif row["label"] == "File" and part["path"] not in seen:
                seen.add(part["path"])
                paths.append(part["path"])
        inputs, everything = [], False
    rows = sorted(units.values(), key=lambda row: (row["source"], row["object"], row["id"]))
    made = rows
    # A universal binary's object has a unit for each architecture, and is always compiled for them all.
    shares_objects = 0 < info.objects < info.units
    if shares_objects:
        made = ask("objects", units=[*units], everything=bool(changed.planning))
    times = [row["seconds"] for row in made if row["seconds"] is not None]
    sources, objects, timed, seconds = (
        len({source for row in rows for source in members.get(row["source"], [row["source"]])}),
        len(made),
        len(times),
        fsum(times),
    )
    if changed.planning:
        sources = info.own_sources
    if changed.planning and not shares_objects:
        objects, timed, seconds = info.units, info.timed, info.seconds or 0.0
    ordered = sorted(targets.items())
    unlisted = {name: pattern for name, pattern in sorted(changed.build["unlisted"]) if name in tests}
    return Rebuild(
        sorted(changed.planning),
        rows,
        sources,
        objects,
        round(seconds, 3) if info.timed else None,
        objects - timed,
        [{"target": name, "type": target["type"]} for name, target in ordered if target["default"]],
        [name for name, target in ordered if not target["default"]],
        sorted(tests - unlisted.keys()),
        sorted(seen - changed.files.keys()),
        unlisted,
        members,
    )


def time_note(made: Rebuild) -> str:
    if made.untimed == made.objects:
        return f"The build recorded no time for {counted(made.objects, 'object')} that it compiles again."
    lacking = f", without {counted(made.untimed, 'object')} with no record" if made.untimed else ""
    what = "The whole build" if made.anything else "That"
    return f"{what} took {made.seconds:,.2f} s to compile, as the build measured it{lacking}."
