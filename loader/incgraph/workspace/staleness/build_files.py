"""Tells whether build files, such as CMakeLists.txt, have changed since the build was generated from them.

No load mends that, since the compile database itself is out of date. So these files are not compared with
what the load saw, as all others are, but with what the build system saw.

The build system keeps no record of that, and goes by dates, which a `touch` or a checkout moves. But a file
that is older than the generated one still has the content that the build system saw. A load notes its digest,
and later loads hand that on until the build is generated again. Dates decide only where there is no digest.
"""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple, Self

from incgraph.files.input_tracker import Generation
from incgraph.workspace.staleness.fingerprint import Fingerprint, digest_of, status_of


class RecordedGeneration(NamedTuple):
    """A `Generation` as a load found it. The names of the fields are keys of the stored fingerprint."""

    product: str
    command: str | None
    mtime_ns: int  # Of the product, which is written again whenever the build is generated.
    digests: dict[str, str | None]  # Of each build file as it was at that time, or None if that is unknown.

    @classmethod
    def all_of(cls, fingerprint: Fingerprint | None) -> list[Self]:
        if fingerprint is None or fingerprint.generations is None:
            return []
        return [cls(**fields) for fields in fingerprint.generations]

    def is_latest(self) -> bool:
        """Whether the build has not been generated again since the load."""
        product = status_of(self.product)
        return product is not None and product.st_mtime_ns == self.mtime_ns

    def changed_files(self) -> list[str]:
        """The build files that differ from those which the product on disk was made from."""
        product = status_of(self.product)
        if product is None:  # The load read it, so the comparison of files reports its loss.
            return []
        return [path for path in self.digests if self._has_changed(path, product.st_mtime_ns)]

    def _has_changed(self, path: str, generated_ns: int) -> bool:
        is_generated_again = generated_ns != self.mtime_ns
        status = status_of(path)
        if status is None:
            return not is_generated_again
        if status.st_ctime_ns < generated_ns:  # The usual case, which needs no reading.
            return False
        known = self.digests[path]
        if known == digest_of(path, status):
            return False
        if known is None or is_generated_again:
            return _is_later(status.st_mtime_ns, generated_ns)
        return True


class OutdatedBuild(NamedTuple):
    """A compile database is older than its build files."""

    build_files: list[str]  # Those that have changed.
    commands: list[str] | None  # They generate it again. None if that takes a command that is not known.


def outdated_build(fingerprint: Fingerprint | None) -> OutdatedBuild | None:
    """What is out of date in all the builds of a load together, if anything is."""
    if fingerprint and fingerprint.generations is None:
        generations = _generations_on_disk(fingerprint)
    else:
        generations = RecordedGeneration.all_of(fingerprint)
    changed: list[str] = []
    commands: list[str] = []
    knows_all_commands = True
    for generation in generations:
        if paths := generation.changed_files():
            changed += paths
            if generation.command:
                commands.append(generation.command)
            else:
                knows_all_commands = False
    if not changed:
        return None
    return OutdatedBuild(changed, commands if knows_all_commands else None)


def _generations_on_disk(fingerprint: Fingerprint) -> list[RecordedGeneration]:
    """For a fingerprint of format 1, which has none. It does list the manifest of each build folder."""
    # Imported late, because no other query should wait for them.
    from incgraph.build.path_map import PathMap
    from incgraph.build.system import Locator, generations, read_build_folder
    from incgraph.files.disk import Disk, parent

    found: list[Generation] = []
    for folder in [parent(path) for path in fingerprint.files if path.endswith("/build.ninja")]:
        plan = read_build_folder(folder, Disk(), Locator(PathMap(())), objects=()).plan
        build_files = sorted(filter(os.path.isfile, plan.build_files()))
        found += generations(folder, databases=(), build_files=build_files)
    return record_generations(found, earlier=None)


def record_generations(
    generations: Iterable[Generation], earlier: Fingerprint | None
) -> list[RecordedGeneration]:
    """What to store of `generations`. `earlier` is the fingerprint of the graph that the load replaces."""
    known = {(each.product, each.mtime_ns): each.digests for each in RecordedGeneration.all_of(earlier)}
    recorded = []
    for product, build_files, command in generations:
        if status := status_of(product):
            digests = dict(known.get((product, status.st_mtime_ns), {}))
            for path in build_files:
                digests[path] = digests.get(path) or _digest_as_of(path, status.st_mtime_ns)
            recorded.append(RecordedGeneration(product, command, status.st_mtime_ns, digests))
    return recorded


def _digest_as_of(path: str, generated_ns: int) -> str | None:
    """The digest that the file had at that time, or None if it has been written or deleted since."""
    digest = digest_of(path, status_of(path))
    status = status_of(path)  # Once more, so that an edit during the reading shows.
    if status is None or _is_later(status.st_mtime_ns, generated_ns):
        return None
    return digest


def _is_later(mtime_ns: int, generated_ns: int) -> bool:
    """A date in the future is from another machine's clock. It does not count, as nothing would mend it."""
    return generated_ns < mtime_ns <= time.time_ns()
