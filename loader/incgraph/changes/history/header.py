"""The figures of one header in each version, for `history --file`. They mean what they do in `hotspots`."""

from dataclasses import replace

from incgraph.changes.history.routes import Routes, SizedRoutes
from incgraph.reports.report import Row

HEADER_KEYS = ("cost", "cost_growth", "dependents", "sources")


class HeaderFigures:
    """Works the routes out again only when they have changed."""

    def __init__(self) -> None:
        self._worked_out_for: tuple[Routes, str] | None = None

    def of(self, sized: SizedRoutes, header: str) -> Row:
        routes = sized.routes
        if self._worked_out_for != (routes, header):
            self._worked_out_for = routes, header
            self._without = replace(routes, layers=[layer.without(header) for layer in routes.layers])
            self._dependents = set().union(*(layer.dependents(header) for layer in routes.layers))
        sources = {source for layer in routes.layers for source in layer.sources}
        return {
            # The build may grow without a header that is precompiled.
            "cost": max(0, sized.expanded() - sized.size_of(self._without.readers)),
            "dependents": len(self._dependents & sized.sizes.keys()),
            "sources": len(self._dependents & sources),
        }
