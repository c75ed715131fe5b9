"""The files that a range changes, those inside submodules too."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.reports.report import ReportContext
from incgraph.vcs import ranges
from incgraph.vcs.ranges import Range, Uncommitted
from incgraph.vcs.repository import SUBMODULE, Checkout

# Each of these overrules a setting that would change the list, or run a program to make it.
_RAW = "--raw --no-abbrev --no-ext-diff --no-textconv --no-relative -M --ignore-submodules=untracked"


@dataclass
class RangeChanges:
    checkout: Checkout
    span: Range
    # By name in the repository, where the file lies for the graph. A renamed file has both of its names.
    paths: dict[str, Path] = field(default_factory=dict)
    renamed: dict[Path, Path] = field(default_factory=dict)  # The new name by the old.
    closed: list[str] = field(default_factory=list)  # Submodules that changed, and whose commits are absent.
    notes: list[str] = field(default_factory=list)


def changed_files(context: ReportContext, revisions: str) -> RangeChanges:
    checkout = Checkout.of(context.snapshot.info.root)
    changes = RangeChanges(checkout, ranges.parse(checkout.repository, revisions), notes=[*checkout.notes])
    _compare(changes, checkout, changes.span, "")
    for name in changes.closed:
        changes.paths |= {
            f"{name}/{rest}": checkout.home / name / rest for rest in _held(context, checkout.home / name)
        }
        changes.notes.append(
            f"The submodule {name} changed, and its commits are not here, so all its files count as changed. "
            "`git submodule update --init` fetches them."
        )
    return changes


def _compare(changes: RangeChanges, checkout: Checkout, span: Range, prefix: str) -> None:
    fields = iter(checkout.repository.fields("diff", *_RAW.split(), *span.arguments))
    for entry in fields:
        *modes, old, new, status = entry.removeprefix(":").split()
        names = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        if SUBMODULE not in modes:
            changes.paths |= {prefix + name: checkout.home / name for name in names}
            if status[0] == "R":
                changes.renamed[checkout.home / names[0]] = checkout.home / names[1]
        elif modes == [SUBMODULE, SUBMODULE] and len(names) == 1:
            live = span.head is Uncommitted.WORKTREE
            if inner := checkout.inside(names[0], old, *[new] * (not live)):
                _compare(
                    changes, inner, Range(old, Uncommitted.WORKTREE if live else new), f"{prefix}{names[0]}/"
                )
            else:
                changes.closed.append(prefix + names[0])
        else:
            for name, mode, commit in zip((names[0], names[-1]), modes, (old, new), strict=True):
                if mode == SUBMODULE:
                    _whole(changes, checkout, name, commit, prefix)
                elif int(mode):
                    changes.paths[prefix + name] = checkout.home / name


def _whole(changes: RangeChanges, checkout: Checkout, name: str, commit: str, prefix: str) -> None:
    """A submodule that came, went or moved."""
    if inner := checkout.inside(name, commit):
        nothing = inner.repository.text("hash-object", "-t", "tree", "--stdin")
        _compare(changes, inner, Range(nothing, commit), f"{prefix}{name}/")
    else:
        changes.closed.append(prefix + name)


def _held(context: ReportContext, folder: Path) -> Iterator[str]:
    """The graph's files in `folder`, by their paths within it."""
    root = context.snapshot.info.root
    # A graph with no folder here knows only the ends of its paths.
    bases = [Path(root)] if root and Path(root).is_dir() else [folder, *folder.parents]
    for file in context.snapshot.ask("paths"):
        for base in () if file["external"] else bases:
            path = base / file["path"]
            if path.is_relative_to(folder) and (len(bases) == 1 or base != folder or path.exists()):
                yield path.relative_to(folder).as_posix()
