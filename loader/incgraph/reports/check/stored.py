"""What rules ask of a stored graph."""

from collections.abc import Collection

from incgraph.graph.transitive import variant_bits
from incgraph.reports.check.web import Hop, Web
from incgraph.reports.report import ReportContext, Row
from incgraph.reports.routes.region import IncludesRegion
from incgraph.reports.sizes.removals import need_costs


class Stored:
    def __init__(self, context: ReportContext) -> None:
        self._context = context
        self._ask = context.snapshot.ask
        self.files = self._ask("paths")
        self.sized = context.snapshot.info.sized

    def routes(self, starts: list[str], ends: list[str], avoid: list[str]) -> list[Row]:
        """The server's own shortest chains differ from load to load, so it only finds the files concerned."""
        files = self._ask("check-web", starts=starts, ends=ends, avoid=avoid)
        hops = (
            Hop(file["path"], included, line, variant_bits(skipped_by))
            for file in files
            for included, line, skipped_by in file["hops"]
        )
        return Web(hops, {file["path"]: file["variants"] for file in files}).routes(starts, ends, avoid)

    def direct(self, starts: list[str], ends: list[str]) -> list[Row]:
        return self._ask("check-direct", starts=starts, ends=ends)

    def cycle_hops(self) -> list[Row]:
        return self._ask("check-cycles")

    def figures(self, paths: list[str], wanted: Collection[str]) -> list[Row]:
        if "cost" in wanted:
            need_costs(self._context)
        snapshot, weigh = self._context.snapshot, "deps" in wanted or "expanded" in wanted
        if not weigh or snapshot.info.variants == 1:
            return self._ask("check-budgets", paths=paths, weigh=weigh)
        weights = IncludesRegion(snapshot, paths).weights()
        return [row | weights[row["path"]] for row in self._ask("check-budgets", paths=paths, weigh=False)]
