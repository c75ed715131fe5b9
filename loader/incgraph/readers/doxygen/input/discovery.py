"""Finds the documents under the given paths, and groups them by the Doxygen run that wrote them."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.errors import FileError, readable
from incgraph.facts import Skipped
from incgraph.files import input_tracker
from incgraph.readers.doxygen.input.documents import Document
from incgraph.readers.doxygen.input.formats import CODE_OR_FRAGMENT, SUBFOLDER, DoxygenFormat, sniff
from incgraph.readers.options import ReadOptions

WHAT_LOADS = (
    "`load` takes Doxygen output (XML, HTML pages, include graphs as .dot, .svg or .map, or an archive of "
    "them), a compile_commands.json, a source tree, or depfiles."
)
_EXTENSIONS = {
    "xml": DoxygenFormat.XML,
    **dict.fromkeys(("html", "xhtml", "htm"), DoxygenFormat.PAGE),
    **dict.fromkeys(("dot", "gv"), DoxygenFormat.DOT),
    "svg": DoxygenFormat.SVG,
    **dict.fromkeys(("map", "cmapx"), DoxygenFormat.MAP),
}
_NEVER_DOCUMENTS = {"png", "gif", "jpg", "pdf", "eps", "md5", "js", "css", "tex", "rtf", "o", "d"} | {
    suffix[1:] for suffix in CODE_OR_FRAGMENT
}
# Pages under another HTML_FILE_EXTENSION, and maps saved as text, are told by their content.
_MAY_BE_OUTPUT = re.compile(
    r"_8|__incl|\Aa\d{5}|[0-9a-f]{32}(?:_source)?\.|\Afiles\.|\.(?:txt|text)\Z|\A[^.]+\Z", re.IGNORECASE
)
_ARCHIVE = re.compile(r"\.(?:zip|tar|tgz|txz|tbz2?|tar\.\w+)\Z", re.IGNORECASE)
_OUTPUT_FOLDERS = {"html", "xml", "latex"}


@dataclass
class Site:
    """The output of one Doxygen run, as far as folders tell. A page id holds only within its site."""

    inputs: list[str] = field(default_factory=list)  # The given paths that led to it.
    documents: list[Document] = field(default_factory=list)

    def of(self, *formats: DoxygenFormat) -> list[Document]:
        return [document for document in self.documents if document.format in formats]


def address_of(document: Document) -> str:
    """The document's path from the HTML root, which `CREATE_SUBDIRS` puts two folders up."""
    parts = document.name.split("/")
    return "/".join(parts[-3:]) if SUBFOLDER.fullmatch("/".join(parts[-3:-1])) else parts[-1]


def find_sites(
    paths: Sequence[Path], scratch: Path, options: ReadOptions, skipped: list[Skipped]
) -> list[Site]:
    """The documents in `paths`, grouped into sites. Archives are unpacked into `scratch`.

    A path that holds no document is an error. Only a single file among several inputs is added to `skipped`
    instead, as is a subfolder that cannot be read.
    """
    sites: dict[str, Site] = defaultdict(Site)
    seen: set[str] = set()
    input_tracker.documents()
    for path in paths:
        with readable(path):
            documents = _documents_in(path, scratch, options, skipped)
        if not documents and len(paths) > 1 and path.is_file():
            skipped.append(Skipped(str(path), _why_nothing(path)))
        elif not documents:
            raise FileError(path, f"{_why_nothing(path)}\n{WHAT_LOADS}")
        working_folder = Path.cwd().as_posix()
        for document in documents:
            absolute = posixpath.normpath(posixpath.join(working_folder, document.name))
            site = sites[_site_folder(absolute.removesuffix(address_of(document)))]
            if str(path) not in site.inputs[-1:]:
                site.inputs.append(str(path))
            if absolute not in seen:
                seen.add(absolute)
                site.documents.append(document)
    return [sites[folder] for folder in sorted(sites)]


def _site_folder(folder: str) -> str:
    """The folder that identifies a site. `docs/html` and `docs/xml` are of one run, so both give `docs`."""
    parent, _, name = folder.rstrip("/").rpartition("/")
    return parent if name in _OUTPUT_FOLDERS else folder.rstrip("/")


def _documents_in(path: Path, scratch: Path, options: ReadOptions, skipped: list[Skipped]) -> list[Document]:
    """The documents in one input, which is a folder, an archive or a document itself."""
    if path.is_dir():
        files = [file for file in _walk(path, options, skipped) if may_be_document(file)]
        real_folder, prefix_length = path.resolve(), len(str(path).rstrip("/"))
        input_tracker.files(f"{real_folder}{file[prefix_length:]}" for file in files)
        return [document for file in files if (document := _recognise(file, file))]
    if not path.is_file():
        raise FileError(path, "not a regular file or a folder")
    found = sniff(path) or _EXTENSIONS.get(path.suffix[1:].lower())
    if found is DoxygenFormat.ARCHIVE:
        return _unpack(path, scratch, options)
    if found is None and "__incl" in path.name:
        found = DoxygenFormat.MAP  # Its name says that it is a graph, so it is reported as unreadable.
    return [Document(path.as_posix(), str(path), found, given=True)] if found else []


def _walk(top: Path, options: ReadOptions, skipped: list[Skipped]) -> Iterator[str]:
    """The files under `top`. Each folder is entered once, so a loop of links ends."""
    entered: set[tuple[int, int]] = set()
    folders = [str(top)]
    linked: list[str] = []  # Entered last, so that a folder is known by its real name.
    while folders or linked:
        folder = (folders or linked).pop()
        try:
            status = Path(folder).stat()
            if (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if folder == str(top):
                raise
            skipped.append(Skipped(folder, error.strerror or str(error)))
            continue
        input_tracker.folder(os.path.realpath(folder))
        options.progress("Finding documents", len(entered), None)
        for entry in entries:
            if entry.name.startswith(".") or (entry.is_symlink() and not Path(entry.path).exists()):
                continue
            if entry.is_dir():
                queue = linked if entry.is_symlink() else folders
                queue.append(entry.path)
            elif entry.is_file():
                yield entry.path


def may_be_document(name: str) -> bool:
    """Whether a file of this name, found in a folder or an archive, is worth a look."""
    file_name = name.rpartition("/")[2]
    extension = file_name.rpartition(".")[2].lower()
    if file_name.startswith("."):  # macOS adds a `._NAME` for each file that it packs.
        return False
    return extension in _EXTENSIONS or (
        extension not in _NEVER_DOCUMENTS and bool(_MAY_BE_OUTPUT.search(file_name))
    )


def _recognise(name: str, location: str) -> Document | None:
    """The document for a file in a folder or an archive, or None. A known extension is believed."""
    if not may_be_document(name):
        return None
    found = _EXTENSIONS.get(name.rpartition(".")[2].lower())
    # A map that was saved from a browser may be called `a_8h__incl.map.html`.
    may_be_saved_graph = found in (DoxygenFormat.PAGE, DoxygenFormat.XML) and "__incl." in name[-20:]
    if found is None or may_be_saved_graph:
        found = sniff(location) if os.access(location, os.R_OK) else None
    if found is None and "__incl" in name.rpartition("/")[2]:
        found = DoxygenFormat.MAP  # Its name says that it is a graph, so it is reported as unreadable.
    if found is None or found is DoxygenFormat.ARCHIVE:
        return None
    return Document(name, location, found)


def _unpack(path: Path, scratch: Path, options: ReadOptions) -> list[Document]:
    """The documents in an archive.

    Archives within it are opened only if it holds no document itself, as when a CI service zips a tarball.
    """
    from incgraph.readers.doxygen.input.archives import Unpacker

    options.progress("Unpacking", 0, None)
    unpacker = Unpacker(path, scratch, lambda name: may_be_document(name) or bool(_ARCHIVE.search(name)))
    documents: list[Document] = []
    archives = [(path.as_posix(), str(path), 1)]
    while archives:
        name, location, depth = archives.pop()
        members = sorted(unpacker.unpack(name, location, depth))
        found = [document for member in members if (document := _recognise(*member))]
        documents += found
        if not found:
            archives += [(*member, depth + 1) for member in members if _ARCHIVE.search(member[0])]
    return documents


def _why_nothing(path: Path) -> str:
    if path.is_dir():
        return "the folder holds no Doxygen output" if any(path.iterdir()) else "the folder is empty"
    if sniff(path) is DoxygenFormat.ARCHIVE:
        return "the archive holds no Doxygen output (unpack a source tree first)"
    with path.open("rb") as stream:
        head = stream.read(4096)
    if not head:
        return "the file is empty"
    return "this is a binary file" if b"\0" in head else "the file is of no kind that incgraph reads"
