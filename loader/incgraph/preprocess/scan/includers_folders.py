"""MSVC's rule: a quoted name not beside its includer is next looked for beside that file's includers."""

from collections import defaultdict

from incgraph.files.disk import Disk
from incgraph.preprocess.scan.build_resolver import BuildResolver, FolderIndex, only
from incgraph.preprocess.scan.headers import UNFOLLOWED, Answer, ScannedHeader
from incgraph.preprocess.scan.walk import Walk, included
from incgraph.preprocess.search import UnitBits

Includers = dict[ScannedHeader, list[tuple[ScannedHeader, UnitBits]]]


def search_includers_folders(walk: Walk, resolver: BuildResolver, disk: Disk, msvc: UnitBits) -> bool:
    """Mends the answers for the units in `msvc`, and says whether any changed."""
    places = [place for place in walk.headers.all.values() if place.units & msvc and place.via != UNFOLLOWED]
    includers: Includers = defaultdict(list)
    for place in places:
        for target, units in included(place):
            includers[target].append((place, units))
    index = FolderIndex(disk, (place.folder for place in places))
    matches: dict[str, dict[str, str]] = {}
    changed = False
    for place in places:
        scan = walk.scans.of.get(place.real)
        for number, (_, spelling, _, form) in enumerate(scan.includes if scan else ()):
            if spelling[0] != '"' or form:
                continue
            if spelling not in matches:
                matches[spelling] = index.matches(spelling[1:-1], any_case=True)
            beside = matches[spelling]
            if not beside or place.folder in beside:
                continue
            usual = resolver.resolve(place, spelling, False)
            files = {target.real if isinstance(target, ScannedHeader) else None for target, _ in usual}
            if len(files | set(beside.values())) == 1:
                continue
            found, unfound = _climb(walk, includers, place, place.units & msvc, beside)
            name = spelling[1:-1].replace("\\", "/")
            answer: Answer = tuple(
                (walk.headers.at(path, None, name), units) for path, units in sorted(found.items())
            )
            answer += only(usual, unfound | ~msvc)
            changed |= answer != place.answers[number]
            place.answers[number] = answer
    return changed


def _climb(
    walk: Walk, includers: Includers, start: ScannedHeader, units: UnitBits, beside: dict[str, str]
) -> tuple[dict[str, UnitBits], UnitBits]:
    """The file that each route upwards meets first, and the units with a route that meets none."""
    found: defaultdict[str, UnitBits] = defaultdict(int)
    unfound = 0
    seen: defaultdict[ScannedHeader, UnitBits] = defaultdict(int)
    pending = [(start, units)]
    while pending:
        place, units = pending.pop()
        if not (units := units & place.units & ~seen[place]):
            continue
        seen[place] |= units
        if place.folder in beside:
            found[beside[place.folder]] |= units
        else:
            unfound |= units & walk.starts.get(place, 0)
            pending += [(includer, units & these) for includer, these in includers[place]]
    return found, unfound
