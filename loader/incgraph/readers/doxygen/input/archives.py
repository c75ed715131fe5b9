"""Unpacks the documents in a zip or tar archive.

Each member is written to the scratch folder under a new name. No name from the archive reaches the file
system, so none can lead out of that folder, and names that differ only in case stay apart on macOS.
"""

import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Self

from incgraph import limits
from incgraph.errors import FileError
from incgraph.facts import tidy_path

# zipfile raises RuntimeError for a password, and its subclass NotImplementedError for a rare method.
_BROKEN = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)
_EXTENDED = (
    tarfile.XHDTYPE,
    tarfile.XGLTYPE,
    tarfile.SOLARIS_XHDTYPE,
    tarfile.GNUTYPE_LONGNAME,
    tarfile.GNUTYPE_LONGLINK,
)


class _BoundedTarHeader(tarfile.TarInfo):
    """A tar header that refuses a huge extended header, which tarfile would read into memory whole."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        header = super().frombuf(buf, encoding, errors)
        if header.type in _EXTENDED and header.size > limits.MIB:
            raise OverflowError("a member's header is over the limit of 1 MiB")
        return header


class Unpacker:
    """Unpacks one archive and those within it, and holds all of them together to the limits on size."""

    def __init__(self, archive: Path, scratch: Path, wanted: Callable[[str], bool]) -> None:
        """Only the members whose names are `wanted` are written, each to a new file in `scratch`."""
        self._archive = archive
        self._scratch = scratch
        self._wanted = wanted
        self._members = 0
        self._bytes = 0
        plausible = max(limits.MAX_DOCUMENT_BYTES, archive.stat().st_size * limits.MAX_UNPACK_RATIO)
        self._most_bytes = min(limits.MAX_UNPACKED_BYTES, plausible)

    def unpack(self, name: str, location: str, depth: int) -> list[tuple[str, str]]:
        """Unpack the archive at `location`, which the user knows as `name` and which is nested `depth` deep.

        Returns, for each wanted member, its name as `name/member` and its location on disk.
        """
        if depth > limits.MAX_ARCHIVE_NESTING:
            raise FileError(name, f"archives are nested over the limit of {limits.MAX_ARCHIVE_NESTING} deep")
        with Path(location).open("rb") as stream:
            is_zip = stream.read(2) == b"PK"
        try:
            members = self._unzip(location) if is_zip else self._untar(location)
            return [(f"{name}/{tidy_path(member)}", saved) for member, saved in members]
        except (*_BROKEN, OSError) as error:
            cause = str(error).partition("\n")[0].rstrip(":")
            raise FileError(name, f"cannot be unpacked as a zip or tar archive: {cause}") from error

    def _unzip(self, location: str) -> Iterator[tuple[str, str]]:
        with zipfile.ZipFile(location) as archive:
            # zipfile stops reading at the declared size, so the sizes can be checked first.
            for member in archive.infolist():
                self._check_limits(member.filename, member.file_size)
            for member in archive.infolist():
                name = member.filename.replace("\\", "/")
                if not name.endswith("/") and self._wanted(name):
                    yield name, self._save(archive.open(member))

    def _untar(self, location: str) -> Iterator[tuple[str, str]]:
        saved: dict[str, str] = {}
        with tarfile.open(location, tarinfo=_BoundedTarHeader) as archive:
            for member in archive:
                self._check_limits(member.name, member.size)
                if not self._wanted(member.name):
                    continue
                if member.islnk() and member.linkname in saved:
                    yield member.name, saved[member.linkname]
                elif member.isfile() and (stream := archive.extractfile(member)):
                    saved[member.name] = self._save(stream)
                    yield member.name, saved[member.name]
            # tarfile takes a missing header for the end, so an archive cut between members looks whole.
            archive.fileobj.seek(archive.offset)
            if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("it is cut short or damaged")

    def _check_limits(self, name: str, size: int) -> None:
        self._members += 1
        self._bytes += size
        if self._members > limits.MAX_ARCHIVE_MEMBERS:
            raise FileError(self._archive, f"over the limit of {limits.MAX_ARCHIVE_MEMBERS:,} members")
        if self._bytes > self._most_bytes:
            raise FileError(
                self._archive,
                f"unpacks to over {self._most_bytes // limits.MIB:,} MiB, the limit for an "
                "archive of its size\nIf you trust it, unpack it and load the folder.",
            )
        if len(name) > limits.MAX_PATH_BYTES:
            raise FileError(self._archive, f"a name is over the limit of {limits.MAX_PATH_BYTES:,} bytes")

    def _save(self, stream: IO[bytes]) -> str:
        with stream, tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as target:
            shutil.copyfileobj(stream, target)
        return target.name
