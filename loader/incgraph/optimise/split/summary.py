"""Turns a split into the rows, totals and notes of the report."""

import os
from collections.abc import Iterator

from incgraph.optimise.editing.build import PatchedTree
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.split.proposal import Proposal
from incgraph.optimise.split.proving import SplitProof
from incgraph.prose import counted, some
from incgraph.reports.report import Row

COLUMNS = ("part", "sources", "edits", "verdict", "names", "reason")


def rows(proposal: Proposal, tree: PatchedTree, verdict: str, reason: str) -> list[Row]:
    """A row for each part. `users` are the files that include it, in place of the header."""
    build, show = tree.build, tree.build.project.show
    made = []
    for part in proposal.parts:
        units = tree.units_reading([part.path])
        users = set(tree.graph.included_by.get(part.path, ())) - {proposal.header}
        made.append(
            {
                "part": show(part.path),
                "names": list(dict.fromkeys(key.name for block in part.blocks for key in block.keys)),
                "sources": len({build.units[number].source for number in units}),
                "units": len(units),
                "users": sorted(map(show, users)),
                "edits": sum(not edit.isdisjoint(part.blocks) for edit in proposal.past_edits),
                "verdict": verdict,
                "reason": reason,
            }
        )
    return made


def rebuilds(proposal: Proposal, tree: PatchedTree) -> Row:
    """The units that the past edits rebuild, before and after. With no history, each block has one edit."""
    edits = proposal.past_edits or [{block} for block in proposal.blocks.declaring]
    units_of = {part: set(tree.units_reading([part.path])) for part in proposal.parts}
    units = len(tree.build.unpatched.units_reading([proposal.header]))
    after = [
        set().union(*(units_of[part] for part in units_of if not edit.isdisjoint(part.blocks)))
        for edit in edits
    ]
    return {
        "units": units,
        "edits": len(edits),
        "basis": "history" if proposal.past_edits else "one edit of each declaration",
        "rebuilt_before": units * len(edits),
        "rebuilt_after": sum(map(len, after)),
    }


def gain(header: str, totals: Row) -> str:
    before, after = totals["rebuilt_before"], totals["rebuilt_after"]
    if totals["basis"] == "history":
        edits = f"The last {counted(totals['edits'], 'commit')} to {header} would each rebuild"
    else:
        edits = f"Git has no edits of {header}. One edit of each declaration would rebuild"
    return (
        f"{edits} {counted(totals['units'], 'unit')} today, {before:,} in all. "
        f"With these parts that is {after:,} ({after / before:.0%})."
    )


def caveats(proposal: Proposal, proof: SplitProof, scope: EditScope) -> Iterator[str]:
    """What a maintainer must know or do before the patch goes in."""
    show = proof.tree.build.project.show
    if whole := sorted(map(show, proposal.includers.whole - proof.concessions.keys())):
        yield f"These keep including the whole header: {some(whole)}."
    for path, reason in sorted(proof.concessions.items())[:3]:
        yield f"{show(path)} gets the whole header, since otherwise {reason}."
    if len(proof.concessions) > 3:
        yield f"So do {len(proof.concessions) - 3:,} more."
    names = ", ".join(os.path.basename(part.path) for part in proposal.parts)
    if proposal.header in scope.installed and not scope.installs_all([part.path for part in proposal.parts]):
        yield f"{show(proposal.header)} is installed, so add these to the list of installed headers: {names}."
    elif scripts := scope.scripts_naming(proposal.header):
        yield f"{some([*map(show, scripts)])} may list the header, and then needs these too: {names}."
    if uncompiled := scope.uncompiled_includers(proof.tree.contents.keys() - {proposal.header}):
        yield f"Not in this build, but including an edited file: {some([*map(show, uncompiled)])}."
    for reason in proof.not_proved_flipped[:1]:
        yield f"Not proved {reason}."
    yield "Proved for this build, and with NDEBUG flipped. Moved code gets a new __FILE__ and __LINE__."
