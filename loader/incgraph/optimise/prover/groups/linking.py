"""Plays a build's links through, to see whether they give the same programs with groups in them.

A group's object takes the place of its first source's, and those of the others go. Each link must then

- take the same sources from its static libraries, and leave no other symbol undefined;
- run the same static initialisers in the same order;
- choose the same code for a weak symbol that sources define in different ways.

GNU ld goes through a static library again and again, and takes each member that defines a symbol which is
undefined at that moment. The members' initialisers run in the order in which they were taken. Other linkers
take the same members, but in orders of their own. So does link-time optimisation, even with plain objects.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from incgraph.build.system import Link, LinkInput, Links
from incgraph.closure import closure
from incgraph.optimise.prover.assembly.objects import STARTS_STREAMS, Code, ObjectContents, Step
from incgraph.optimise.prover.groups.comparing import effective_steps, streams_start_later
from incgraph.optimise.prover.symbol_names import demangled

_MAIN = frozenset({"main", "_main"})


class MergedObject(NamedTuple):
    """The object of a group."""

    replaces: tuple[str, ...]  # The object files of its sources, in the group's order.
    contents: ObjectContents | None = None  # As built. Until it is compiled, it is taken for their sum.


class _Object(NamedTuple):
    files: tuple[str, ...]  # The objects of the plain build that it stands for.
    defines: frozenset[str]  # Only symbols that something wants.
    wants: frozenset[str]


class _Program(NamedTuple):
    """What a link gives."""

    files: list[str]  # The objects of the plain build whose code it holds, in order.
    from_libraries: list[str]
    defined: frozenset[str]
    undefined: frozenset[str]


class _Scenario(NamedTuple):
    """A link, and one assumption about its shared libraries, whose exports are not known exactly."""

    link: str  # Its output.
    shared_libraries_export_all: bool


_Replacements = Mapping[str, _Object | None]  # By object file.


class LinkModel:
    """The links of a build, and its objects by their paths: `unoptimised`, and `as_built`.

    An object that is in neither may do anything. Those in `with_lto` are optimised when they are linked.
    """

    def __init__(
        self,
        links: Links,
        unoptimised: Mapping[str, ObjectContents],
        as_built: Mapping[str, ObjectContents],
        with_lto: Collection[str] = (),
    ) -> None:
        self._with_lto = frozenset(with_lto)
        self._links = links
        self._link_of = {link.output: link for link in links.programs}
        self._unoptimised = unoptimised
        self._as_built = as_built
        self._wanted = _MAIN.union(
            *(contents.wanted for contents in as_built.values()),
            *(link.wants for link in links.programs),
            *(_wrapping(link).values() for link in links.programs),
        )
        self._plain_object = cache(lambda file: self._object((file,), self._as_built.get(file)))
        self._plain_program = cache(lambda scenario: self._program(scenario, {}))
        self._contested = _contested_symbols(unoptimised)
        self._libraries_with: defaultdict[str, list[str]] = defaultdict(list)  # By object file.
        for library, members in links.archives.items():
            for file in members:
                self._libraries_with[file].append(library)
        self._scenarios_with: defaultdict[str, list[_Scenario]] = defaultdict(list)  # By object file.
        for link in links.programs:
            has_shared = any(each.path in self._link_of for each in _inputs(link))
            for scenario in (_Scenario(link.output, False), _Scenario(link.output, True))[: 1 + has_shared]:
                for file in {file for each in _inputs(link) for file in self._files_of(each)}:
                    self._scenarios_with[file].append(scenario)
        self._taken = cache(lambda scenario: frozenset(self._plain_program(scenario).files))
        self._definers = cache(self._read_definers)
        self._replaced = cache(self._read_replaced)
        self._unknown = cache(self._why_not_known)

    def is_known(self, file: str) -> bool:
        """Whether the build says what becomes of this object."""
        return file in self._scenarios_with or file in self._libraries_with

    def why_alone(self, file: str) -> str | None:
        """Why an object cannot be merged with any other, or None."""
        defined = self._as_built[file].defined.keys()
        is_in_library = file in self._libraries_with
        if (is_in_library or not self.is_known(file)) and not _MAIN.isdisjoint(defined):
            return "it defines `main`, which a program may want to define itself"
        if file in self._with_lto and self.has_steps(file):
            return "it has static initialisers, whose order link-time optimisation decides"
        for scenario in self._scenarios_with.get(file, ()):
            link = self._link_of[scenario.link]
            if is_in_library and (cause := self._unknown(scenario)):
                return f"what {link.name} takes from the library is not known: {cause}"
            if link.allows_duplicates:
                return f"{link.name} allows a symbol to be defined twice"
            if name := min(link.wraps & defined, default=None):
                return f"{link.name} wraps `{demangled(name)}`, which works only for calls from other objects"
            if name := min(self._replaced(link.output) & defined, default=None):
                return f"a user of {link.name} replaces `{demangled(name)}`, whose calls a group may inline"
        return None

    def company(self, file: str) -> object:
        """A value that two objects must have in common to be merged. The same links must take both."""
        return frozenset(self._takers(file)), self.initialisers_brought(file)

    def initialisers_brought(self, file: str) -> frozenset[str]:
        """The members with static initialisers that come with this one, into a program outside the build."""
        brought: set[str] = set()
        for library in self._libraries_with.get(file, ()):
            brought.update(filter(self.has_steps, closure([file], partial(self._needed_members, library))))
        return frozenset(brought)

    def has_steps(self, file: str) -> bool:
        """Whether the object has static initialisers, or anything else whose place in a link matters."""
        return any(step != STARTS_STREAMS for step in self._steps(file))

    def position(self, file: str) -> int:
        """Where the object stands in the first link that takes it."""
        first = next(iter(self._takers(file)), None)
        return self._plain_program(first).files.index(file) if first else 0

    def difference(self, merged: Sequence[MergedObject], changed: Sequence[MergedObject]) -> str | None:
        """What the `merged` objects change in a program, or None. Only links with a `changed` one count."""
        replacements: dict[str, _Object | None] = {}
        for files, contents in merged:
            replacements |= dict.fromkeys(files)
            replacements[files[0]] = self._object(files, contents)
        altered = {file for file, new in replacements.items() if new != self._plain_object(file)}
        files_changed = [file for each in changed for file in each.replaces]
        for scenario in dict.fromkeys(
            s for file in files_changed for s in self._scenarios_with.get(file, ())
        ):
            link = self._link_of[scenario.link]
            before, after = self._plain_program(scenario), self._program(scenario, replacements)
            is_plain_link = link.is_by_gnu_ld and self._with_lto.isdisjoint(before.files)
            is_order_known = is_plain_link or altered.isdisjoint(before.from_libraries)
            if cause := self._compare(before, after, is_order_known):
                return f"{link.name} {cause}"
        return None

    def _compare(self, before: _Program, after: _Program, is_order_known: bool) -> str | None:
        if set(before.files) != set(after.files):
            return "would take other sources from its static libraries"
        if missing := after.undefined & before.defined:
            return f"would lack `{demangled(min(missing))}`"
        if not is_order_known and sum(map(self.has_steps, before.from_libraries)) > 1:
            return "has LTO or another linker than GNU ld, so the order of its initialisers is not known"
        old, new = (
            [step for step, _ in effective_steps((step, 0) for file in files for step in self._steps(file))]
            for files in (before.files, after.files)
        )
        if _without_streams(old) != _without_streams(new):
            return "would run its static initialisers in another order"
        if streams_start_later(old, new):
            return "would run a static initialiser before the streams of <iostream> are started"
        chosen = self._chosen_code(after.files)
        for name, code in self._chosen_code(before.files).items():
            if not code.is_like(chosen[name]):
                return f"would get another of the different definitions of `{demangled(name)}`"
        return None

    def _takers(self, file: str) -> list[_Scenario]:
        return [each for each in self._scenarios_with.get(file, ()) if file in self._taken(each)]

    def _needed_members(self, library: str, member: str) -> list[str]:
        definers = self._definers(library)
        return [definers[name] for name in self._plain_object(member).wants if name in definers]

    def _read_replaced(self, library: str) -> set[str]:
        """The strong symbols of a shared library for which a link that takes it has other code."""
        users = [link for link in self._links.programs if any(each.path == library for each in _inputs(link))]
        own = self._strong_code(library) if users else {}
        return {
            name
            for user in users
            for name, code in self._strong_code(user.output).items()
            if name in own and name not in _MAIN and not code.is_like(own[name])
        }

    def _strong_code(self, output: str) -> dict[str, Code]:
        objects = filter(None, map(self._unoptimised.get, self._taken(_Scenario(output, False))))
        return {name: each.defined[name] for each in objects for name in each.defined.keys() - each.weak}

    def _steps(self, file: str) -> list[Step]:
        if file not in self._unoptimised:
            return [Step(STARTS_STREAMS.section, Code(f"whatever {file} does"))]
        return self._unoptimised[file].steps

    def _chosen_code(self, files: list[str]) -> dict[str, Code]:
        """The linker takes a strong definition, or else the first weak one."""
        chosen: dict[str, Code] = {}
        for contents in filter(None, map(self._unoptimised.get, files)):
            for name in self._contested & contents.defined.keys():
                if name not in chosen or name not in contents.weak:
                    chosen[name] = contents.defined[name]
        return chosen

    def _why_not_known(self, scenario: _Scenario) -> str | None:
        link = self._link_of[scenario.link]
        if link.has_script:
            return "it has a linker script"
        for each in _inputs(link):
            for file in self._files_of(each):
                if file not in self._as_built:
                    return f"it links {file.rpartition('/')[2]}, whose symbols could not be read"
                if self._as_built[file].has_common_symbols:
                    return "it has common symbols, as `-fcommon` makes them"
        return None

    def _read_definers(self, library: str) -> dict[str, str]:
        """For each symbol, the first member that defines it."""
        members = reversed(self._links.archives[library])
        return {name: file for file in members for name in self._plain_object(file).defines}

    def _files_of(self, link_input: LinkInput) -> Sequence[str]:
        if link_input.path in self._link_of:
            return ()
        return self._links.archives.get(link_input.path, [link_input.path])

    def _object(self, files: tuple[str, ...], contents: ObjectContents | None) -> _Object:
        parts = [contents] if contents else [self._as_built[file] for file in files if file in self._as_built]
        defines = frozenset(name for part in parts for name in part.defined if name in self._wanted)
        return _Object(files, defines, frozenset().union(*(part.wanted for part in parts)) - defines)

    def _program(self, scenario: _Scenario, replacements: _Replacements) -> _Program:
        link = self._link_of[scenario.link]
        linker = _Linker(link.wants if link.is_shared else _MAIN | link.wants, _wrapping(link))
        # A library is searched again only within `--start-group`. Other linkers search them all again.
        for inputs in link.inputs if link.is_by_gnu_ld else [_inputs(link)]:
            members: list[list[_Object]] = []
            for each in inputs:
                objects = [replacements.get(file, self._plain_object(file)) for file in self._files_of(each)]
                if each.path in self._link_of:
                    shared = self._plain_program(_Scenario(each.path, False))
                    exports = shared.defined if scenario.shared_libraries_export_all else frozenset()
                    linker.take(_Object((), exports, shared.undefined))
                elif each.path in self._links.archives and not each.is_whole:
                    members.append([*filter(None, objects)])
                    linker.search(members[-1])
                else:
                    for taken in filter(None, objects):
                        linker.take(taken)
            while len(inputs) > 1 and sum(map(linker.search, members)):
                pass
        return linker.program()


class _Linker:
    """The state of one link."""

    def __init__(self, wanted: Iterable[str], wrapping: Mapping[str, str]) -> None:
        self._wrapping = wrapping
        self._files: dict[str, None] = {}
        self._from_libraries: list[str] = []
        self._defined: set[str] = set()
        self._undefined = set(wanted)

    def take(self, taken: _Object) -> None:
        self._files |= dict.fromkeys(taken.files)
        self._defined |= taken.defines
        self._undefined -= taken.defines
        wants = taken.wants
        if self._wrapping:
            wants = frozenset(self._wrapping.get(name, name) for name in wants)
        self._undefined |= wants - self._defined

    def search(self, members: list[_Object]) -> bool:
        """Takes what is needed from one library, and returns whether that was anything."""
        before = len(self._from_libraries)
        is_unfinished = True
        while is_unfinished:
            is_unfinished = False
            for member in members:
                if not self._undefined.isdisjoint(member.defines):
                    self.take(member)
                    self._from_libraries += member.files
                    is_unfinished = True
        return len(self._from_libraries) > before

    def program(self) -> _Program:
        return _Program(
            [*self._files], self._from_libraries, frozenset(self._defined), frozenset(self._undefined)
        )


def _inputs(link: Link) -> list[LinkInput]:
    return [each for inputs in link.inputs for each in inputs]


def _wrapping(link: Link) -> dict[str, str]:
    """The symbol that `--wrap` puts in the place of each undefined one."""
    return {name: f"__wrap_{name}" for name in link.wraps} | {f"__real_{name}": name for name in link.wraps}


def _without_streams(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step != STARTS_STREAMS]


def _contested_symbols(objects: Mapping[str, ObjectContents]) -> frozenset[str]:
    """The weak symbols that not all objects define in the same way."""
    first: dict[str, Code] = {}
    contested = set()
    for contents in objects.values():
        for name in contents.weak:
            if not first.setdefault(name, contents.defined[name]).is_like(contents.defined[name]):
                contested.add(name)
    return frozenset(contested)
