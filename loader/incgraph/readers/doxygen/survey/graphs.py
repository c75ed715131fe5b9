"""Reads a site's include graphs, each from the best of the formats in which it is there."""

from collections import defaultdict
from collections.abc import Callable

from incgraph.facts import Skipped, looks_like_source
from incgraph.readers.doxygen.infer import orientation
from incgraph.readers.doxygen.infer.evidence import Evidence
from incgraph.readers.doxygen.input.documents import Document, Irrelevant, Unreadable
from incgraph.readers.doxygen.input.formats import DoxygenFormat
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.drawing import Drawing
from incgraph.readers.doxygen.parse.dots import read_dot
from incgraph.readers.doxygen.parse.maps import read_maps
from incgraph.readers.doxygen.parse.svgs import read_svg

BEST_FIRST = (DoxygenFormat.DOT, DoxygenFormat.SVG, DoxygenFormat.MAP)
_OTHER_GRAPH = "this is not an include graph, but one of classes, calls or folders, or some other picture"
_NO_DIRECTION = (
    "nothing tells whether this map shows what {name} includes or what includes it; "
    "add --as include-map or --as included-by-map"
)


class GraphReader:
    def __init__(self, evidence: Evidence, site: int, included_by: bool | None, *, overrides: bool) -> None:
        """`included_by` is the user's word. It beats a map's name only if it `overrides`."""
        self._evidence = evidence
        self._site = site
        self._told = included_by
        self._overrides = overrides
        self._numbered: list[tuple[Document, Drawing]] = []
        self._linked_pages: set[str] = set()
        self.on_pages: dict[str, tuple[int, bool | None]] = {}  # The root and direction, by a graph's stem.
        self.read_stems: set[str] = set()
        self.saw_listing = False

    def read(self, documents: list[Document], tick: Callable[[], None]) -> None:
        versions: dict[str, list[Document]] = defaultdict(list)
        for document in sorted(documents, key=lambda document: BEST_FIRST.index(document.format)):
            stem = document.stem.removesuffix("_org")  # The plain twin of an interactive SVG.
            is_doxygens = stem.endswith("__incl") or pagenames.decode(stem) is None
            versions[stem if is_doxygens else document.name].append(document)
        for alternatives in versions.values():
            done = False
            for document in alternatives:
                tick()
                # Several maps of one name are copies from different runs.
                if not done or (
                    document.format is DoxygenFormat.MAP and alternatives[0].format is DoxygenFormat.MAP
                ):
                    done = self._read(document)
        self._settle_numbered()

    def _read(self, document: Document) -> bool:
        stem = document.stem.removesuffix("_org")
        named_so = stem in self.on_pages or orientation.is_named_as_include_graph(stem)
        if not document.given and orientation.is_named_as_other_graph(stem):
            return True
        try:
            drawings = _parse(document)
            for drawing in drawings:
                name = drawing.title or (document.file_name if len(drawings) == 1 else "")
                self._take(document, drawing, name, self.on_pages.get(stem))
        except Irrelevant as error:
            if named_so:
                self._evidence.skipped.append(Skipped(document.name, str(error)))
            elif document.given:
                self._evidence.irrelevant.append(Skipped(document.name, str(error)))
            return False
        except (Unreadable, OSError) as error:
            if (
                named_so
                or document.given
                or document.format is DoxygenFormat.MAP
                or pagenames.decode(stem) is None
            ):
                self._evidence.skipped.append(Skipped(document.name, cause(error)))
            return False
        self.read_stems.add(stem)
        return True

    def _take(
        self, document: Document, drawing: Drawing, name: str, on_page: tuple[int, bool | None] | None
    ) -> None:
        if drawing.name == "G":  # Old versions give every graph this name.
            drawing.name = ""
        found = orientation.from_name(name, drawing.name)
        if found.included_by is None and on_page is None:
            if not (orientation.links_only_to_files(drawing) and orientation.has_file_as_root(drawing)):
                raise Irrelevant(_OTHER_GRAPH)
        elif on_page is None and found.page is None and not orientation.links_only_to_files(drawing):
            raise Irrelevant(_OTHER_GRAPH)
        if not drawing.boxes and drawing.labelled:
            raise Unreadable("the graph has no nodes")
        if not (drawing.name or found.page or on_page):
            raise Unreadable("nothing names the file that this graph is about")

        opinions = (
            drawing.included_by,
            self._told if self._overrides else None,
            found.included_by,
            on_page[1] if on_page else None,
        )
        drawing.included_by = next((opinion for opinion in opinions if opinion is not None), None)
        if on_page is None and found.page is None and pagenames.short_number(document.stem[:6]) is not None:
            self._linked_pages.update(
                box.link.page for box in drawing.boxes.values() if box.link and box.link.own
            )
            self._numbered.append((document, drawing))
        else:
            self._add(document, drawing, found.page, on_page[0] if on_page else None)

    def _settle_numbered(self) -> None:
        remainder = orientation.short_remainder(self._linked_pages)
        for document, drawing in self._numbered:
            found = orientation.from_short_name(document.stem.removesuffix("_org"), remainder)
            if drawing.included_by is None:
                drawing.included_by = found.included_by
            self._add(
                document, drawing, found.page if drawing.included_by == found.included_by else None, None
            )

    def _add(self, document: Document, drawing: Drawing, page: str | None, root: int | None) -> None:
        included_by = self._told if drawing.included_by is None else drawing.included_by
        is_trivial = not set(drawing.boxes) - {drawing.root}
        if included_by is None and not (looks_like_source(drawing.name) or is_trivial):
            self._evidence.skipped.append(Skipped(document.name, _NO_DIRECTION.format(name=drawing.name)))
            return
        if root is None:
            root = self._evidence.root(self._site, page, drawing.name)
        self.add(root, drawing, bool(included_by), document.format.value)

    def add(self, root: int, drawing: Drawing, included_by: bool, kind: str) -> None:
        self.saw_listing |= any(
            box.link and box.link.own and box.link.listing for box in drawing.boxes.values()
        )
        self._evidence.add_drawing(self._site, root, drawing, included_by)
        self._evidence.used[kind] += 1


def cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def _parse(document: Document) -> list[Drawing]:
    if document.format is DoxygenFormat.DOT:
        return [read_dot(document.text())]
    if document.format is DoxygenFormat.SVG:
        return [read_svg(document.read())]
    return list(read_maps(document.text()))
