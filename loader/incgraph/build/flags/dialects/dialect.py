"""What there is to know about one family of compilers.

The meanings that a table may give to an option:

- a kind of search folder, as in `flags.FOLDERS`;
- `forced`, `forced-macros`, `define`, `undefine`, `input`, `language`, `output`, `depfile`;
- `host`: arguments for another compiler; `end`: the rest is the linker's; `inputs`: the rest are files;
- any other name, which is kept as a setting; or "", which passes over the value.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

Option = tuple[str, str | None]
"""A meaning, and the value unless the next word is that."""


@dataclass(frozen=True, eq=False)
class Dialect:
    name: str
    programs: str  # A pattern for the compiler's name, in lower case and without `.exe`.
    valued: Mapping[str, str]  # The meaning of each option whose value is joined to it or is the next word.
    switches: Mapping[str, str]  # And of each that has no value.
    separate: frozenset[str] = frozenset()  # Options of no concern whose value is the next word.
    unrelated: tuple[str, ...] = ()  # The starts of options that only look like one in `valued`.
    lists: Mapping[str, str] = field(default_factory=dict)  # By meaning, what divides several values.
    equals: bool = False  # Short options may have `=` before their value too.
    slashes: bool = False  # Options may begin with `/`.
    option_files: tuple[str, ...] = ()  # Options that do what `@` does.
    # Patterns for variables that hold search folders, each with their kind and what divides them.
    folder_variables: tuple[tuple[str, str, str], ...] = ()
    variables_before: str = ""  # A pattern for variables that hold arguments to put first,
    variables_after: str = ""  # and last.
    includers_folders: bool = False  # As in `SearchPath`.

    @cached_property
    def _spellings(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.valued, key=len, reverse=True))))

    def option(self, word: str) -> Option | None:
        if self.slashes and word.startswith("/"):
            word = "-" + word[1:]
        if not word.startswith("-"):
            return "input", word
        if word in self.switches:
            return self.switches[word], ""
        if word in self.separate:
            return "", None
        if word.startswith(self.unrelated) or not (found := self._spellings.match(word)):
            return None
        meaning, value = self.valued[found[0]], word[found.end() :]
        if not value:
            return meaning, None
        if word.startswith("--"):
            return (meaning, value[1:]) if value[0] == "=" else None
        if self.slashes and meaning == "define" and "=" not in value:
            value = value.replace("#", "=", 1)
        return meaning, value.removeprefix("=") if self.equals else value
