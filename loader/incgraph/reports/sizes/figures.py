"""What the reports on sizes share: the stored costs that they need, and the notes on how to read them."""

from incgraph.prose import counted
from incgraph.reports.report import ReportContext


def need_costs(context: ReportContext) -> int:
    """Computes and stores the graph's costs unless it has them. Returns the expanded size of all sources."""
    if not context.snapshot.info.costs:
        from incgraph.store.costs import add_costs

        add_costs(context.snapshot, context.progress)
    return context.snapshot.info.expanded or 0


def size_notes(context: ReportContext) -> list[str]:
    """What the sizes of this graph count, and what they leave out."""
    info = context.snapshot.info
    notes = []
    if not info.sized:
        notes.append("The input gives no sizes, so these figures count files instead of bytes.")
    elif info.unsized:
        notes.append(
            f"Files with no size, counted as 0: {info.unsized:,}. They were not found, or are system "
            "headers, which only `load --system` reads."
        )
    if not info.sources:
        notes.append("The graph has no sources, so nothing in it has a cost.")
    elif info.expanded is not None:
        notes.append(
            f"All {counted(info.own_sources, 'source')} expand to {info.expanded:,} {size_unit(context)}."
        )
    if info.unity_files:
        notes.append(
            f"The build has {counted(info.unity_files, 'unity file')}. "
            "A header counts once for each, however many of its members include it."
        )
    if info.precompiled:
        notes.append(
            "The files of a precompiled header count once, where it is built, "
            f"and not for the {counted(info.precompiled, 'unit')} using it."
        )
    return notes


def size_unit(context: ReportContext) -> str:
    """What sizes are counted in. An input with no sizes at all leaves only files to count."""
    return "bytes" if context.snapshot.info.sized else "files"
