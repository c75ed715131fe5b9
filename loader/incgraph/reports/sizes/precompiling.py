"""The `pch` report: the candidates for a precompiled header, and which of them are worth it.

The query `pch` lists the candidates, `graph.pch_choice` weighs them, and `pch_header` writes the result.
"""

from collections.abc import Callable, Collection, Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from incgraph.errors import InputError
from incgraph.files.known_names import PCH_SIGNATURE
from incgraph.files.output import write_file
from incgraph.prose import counted, some
from incgraph.reports.outputs import check_own_output
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, Row, ranked
from incgraph.reports.sizes.pch_header import ChosenHeaders, HeaderProof, ProveHeader
from incgraph.reports.sizes.times import basis, need_times, time_notes, with_times

if TYPE_CHECKING:
    from incgraph.graph.pch_choice import PchCostModel

MIN_SHARE = 0.25
_RECENT_COMMITS = 1000
_READ_BY_THE_COMPILER = "stdc-predef.h"  # Before every source, and not to be included.


class PchOrder(StrEnum):
    """What the candidates are ranked by."""

    SOURCES = "sources"
    BYTES = "bytes"
    SECONDS = "seconds"


def pch(
    context: ReportContext,
    /,
    *,
    min_share: float = MIN_SHARE,
    write: Path | str | None = None,
    by: PchOrder | str = PchOrder.SOURCES,
    limit: int = RANKING_ROWS,
    prove: ProveHeader | None = None,
) -> Report:
    """The headers that at least `min_share` of the sources reach, and those of them worth precompiling.

    `write` names a header to make of the latter, whatever the `limit`. What `prove` finds harmful is left
    out of the choice.
    """
    from incgraph.graph.pch_choice import PchCostModel
    from incgraph.store.read_back import read_sized_graph

    if by not in [*PchOrder]:
        raise InputError(f'cannot rank by "{by}"\nThe choices are: {", ".join(PchOrder)}')
    if not 0 <= min_share <= 1:  # This catches NaN too.
        raise InputError(f"the least share is {min_share}\nGive --min-share a number from 0 to 1.")
    if by == PchOrder.SECONDS:
        need_times(context)
    if write is not None:
        check_own_output(context, Path(write), PCH_SIGNATURE)
    info = context.snapshot.info
    rows = context.select("pch", 0, min_share=min_share)
    rows = [row for row in rows if not row["path"].endswith(_READ_BY_THE_COMPILER)]
    graph = read_sized_graph(context.snapshot)
    model = PchCostModel(graph, [row["path"] for row in rows], exact=info.scanned == 0)
    rates: dict[str, float] = {}
    history_notes: list[str] = []
    if info.sized and _any_may_change(context, rows):
        rates, history_notes = _change_rates(context)

    # The header that an earlier run wrote may be part of the graph by now, and must not include itself.
    itself = Path(write).resolve() if write is not None and info.root else None
    eligible = [row for row in rows if Path(info.root or "", row["path"]) != itself]

    def choose_without(barred: Collection[str]) -> ChosenHeaders:
        candidates = [row for row in eligible if row["path"] not in barred]
        paths = _choose(context, model, candidates, PchOrder(by), rates)
        return ChosenHeaders([row for row in rows if row["path"] in paths], info.root, model.only_language)

    headers, proof, harm = _choose_harmless(choose_without, prove)
    chosen = [row["path"] for row in headers.rows]
    for row in rows:
        row |= model.saving([row["path"]])._asdict()
        row["chosen"] = row["path"] in chosen
        row["change_rate"] = round(rates.get(row["path"], 0.0), 4) if rates else None
    chosen_rows = [row for row in rows if row["chosen"]]
    totals = model.saving(chosen)._asdict()

    summary = _summary(context, ranked(chosen_rows, "saved_bytes"), totals, int(model.bytes.sum()))
    notes = [summary, *history_notes, *_caveats(context, chosen_rows), *time_notes(context)]
    if write is not None:
        write_file(Path(write), headers.text(Path(write).resolve().parent).encode())
        notes += [f"Left out {path}: {reason}." for path, reason in harm.items()]
        notes.append(f"Wrote {write}.{_proof_note(proof) if chosen else ''}")
        totals["proved"] = bool(proof and not proof.obstacle)
    if by != PchOrder.SOURCES:
        rows = ranked(rows, f"saved_{by}")
    time_columns = with_times(context, rows, "saved_seconds")
    with_times(context, [totals], "saved_seconds")
    columns = ("path", "sources", "share", "external", "saved_bytes", *time_columns, "chosen")
    return context.report(
        columns, rows, limit, notes, monotone=False, sizes=True, chosen=sorted(chosen), **totals
    )


def _choose_harmless(
    choose_without: Callable[[Collection[str]], ChosenHeaders], prove: ProveHeader | None
) -> tuple[ChosenHeaders, HeaderProof | None, dict[str, str]]:
    """Chooses again and again, each time without the headers that the proof has found harmful.

    Returns the last choice, its proof, and the path of each header that was left out, with the reason.
    """
    harm: dict[str, str] = {}
    while True:
        headers = choose_without(harm)
        proof = prove(headers.lines()) if prove else None
        if not proof or not proof.harmful:
            return headers, proof, harm
        for row in headers.rows:
            if reason := proof.harmful.get(headers.include(row)):
                harm[row["path"]] = reason


def _proof_note(proof: HeaderProof | None) -> str:
    if proof and not proof.obstacle:
        return f" It is proved: it changes no code in {counted(proof.units, 'unit')}."
    obstacle = proof.obstacle if proof else "nothing was compiled"
    return f" It is unproved, and may change the program: {obstacle}."


def _choose(
    context: ReportContext, model: "PchCostModel", rows: list[Row], by: PchOrder, rates: Mapping[str, float]
) -> list[str]:
    """Unless `by` names a measure, it chooses by time if most units have one, and otherwise by bytes."""
    from incgraph.graph.pch_choice import PchCandidate

    info = context.snapshot.info
    if not info.sized:
        return [row["path"] for row in rows]
    candidates = [
        PchCandidate(row["path"], row["external"], row["share"], has_size=row["bytes"] is not None)
        for row in rows
    ]
    if by is PchOrder.SECONDS or (by is PchOrder.SOURCES and 2 * info.timed > info.units):
        return model.choose(candidates, model.microseconds, 1e6 * (info.seconds or 0), rates)
    return model.choose(candidates, model.bytes, model.bytes.sum(), rates)


def _any_may_change(context: ReportContext, rows: list[Row]) -> bool:
    """Whether commits can change a candidate. A header that is generated outside the root is external."""
    if not all(row["external"] for row in rows):
        return True
    generated = {path for group in context.snapshot.ask("generators") for path in group["generated"]}
    return any(row["path"] in generated for row in rows)


def _change_rates(context: ReportContext) -> tuple[dict[str, float], list[str]]:
    """The share of recent commits that change each file, and the notes that say how it was used."""
    from incgraph.reports.churn import recent_churn

    try:
        history, commits = recent_churn(context, _RECENT_COMMITS)
    except InputError:
        return {}, [
            "With no git history, the choice does not know which of the project's headers change often."
        ]
    rates = {path: min(1, len(changes) / commits) for path, changes in history.changed_by.items()}
    note = (
        "A change to a precompiled header rebuilds every source, so the choice weighs how often each "
        f"changed in the last {counted(commits, 'commit')}."
    )
    return rates, [note, *history.warnings]


def _summary(context: ReportContext, chosen: list[Row], totals: Row, all_bytes: int) -> str:
    if not chosen:
        return "No header is worth precompiling."
    names = f"{counted(len(chosen), 'header')}: {some([row['path'] for row in chosen])}"
    if not context.snapshot.info.sized:
        return f"The input gives no sizes to choose by, so the choice is all {names}."
    part = totals["saved_bytes"] / max(all_bytes, 1)
    text = f"Chose {names}. They hold {part:.0%} of the bytes that the units read"
    if how := basis(totals["saved_seconds"], totals["estimated_seconds"]):
        text += f", and {totals['saved_seconds']:,.2f} s of their time ({how})"
    return f"{text}. That is the most that precompiling could save; `incgraph speedup` measures what it does."


def _caveats(context: ReportContext, chosen: list[Row]) -> list[str]:
    info, notes = context.snapshot.info, []
    unread = sum(row["bytes"] is None for row in chosen)
    if unread and info.sized:
        notes.append(
            f"Chosen without a size: {counted(unread, 'system header')}. `incgraph load --system` reads them."
        )
    if info.precompiled:
        notes.append("The build precompiles headers already. These figures weigh it as if it did not.")
    return notes
