"""The table that describes one family of compilers: the names of its programs, and what its options mean.

A meaning is a short name that all dialects share. A table may give an option one of these:

- a kind of folder on the include path, from `parser.FOLDER_KINDS`;
- `define`, `undefine`, `forced` (as `-include`), `forced-macros` (as `-imacros`), or `input` (a source);
- `host` if the value holds arguments for another compiler, `inputs` if all later arguments are files, or
  `end` if they are the linker's;
- "" if the option is of no concern, but its value must be skipped;
- any other name, such as `output`, `language` or `compiles`, under which `IncludeFlags.settings` keeps it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

Option = tuple[str, str | None]
"""An argument's meaning and its value. The value is None if it is the next argument."""


@dataclass(frozen=True, eq=False)
class Dialect:
    """How one family of compilers spells its options."""

    name: str
    programs: str
    """A pattern for the compiler's file name, in lower case and without `.exe`."""
    valued: Mapping[str, str]
    """The meaning of each option that has a value, either joined to it or as the next argument."""
    switches: Mapping[str, str]
    """The meaning of each option that has no value."""
    separate: frozenset[str] = frozenset()
    """Options of no concern whose value is the next argument."""
    unrelated: tuple[str, ...] = ()
    """The starts of options that only look like one in `valued`, as `-openmp` looks like `-o`."""
    lists: Mapping[str, str] = field(default_factory=dict)
    """For each meaning whose option may hold several values, the character between them."""
    equals: bool = False
    """Whether short options too may have `=` before their value."""
    slashes: bool = False
    """Whether options may begin with `/`."""
    option_files: tuple[str, ...] = ()
    """Options that name a response file, as `@` does."""
    folder_variables: tuple[tuple[str, str, str], ...] = ()
    """Environment variables that add to the include path: a name's pattern, the kind, and the separator."""
    variables_before: str = ""
    """A pattern for environment variables that hold arguments to put before those of the command."""
    variables_after: str = ""
    """A pattern for environment variables that hold arguments to put after those of the command."""
    includers_folders: bool = False
    """Whether a quoted include is also looked for beside each file on the include stack."""

    @cached_property
    def _longest_valued_option(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.valued, key=len, reverse=True))))

    def option(self, argument: str) -> Option | None:
        """What one argument means. None for an option that the table does not know."""
        if self.slashes and argument.startswith("/"):
            argument = "-" + argument[1:]
        if not argument.startswith("-"):
            return "input", argument
        if argument in self.switches:
            return self.switches[argument], ""
        if argument in self.separate:
            return "", None
        found = self._longest_valued_option.match(argument)
        if not found or argument.startswith(self.unrelated):
            return None

        meaning, value = self.valued[found[0]], argument[found.end() :]
        if not value:
            return meaning, None
        if argument.startswith("--"):  # Without `=`, it is another long option that begins alike.
            return (meaning, value[1:]) if value[0] == "=" else None
        if self.slashes and meaning == "define" and "=" not in value:
            value = value.replace("#", "=", 1)  # cl takes `/DNAME#1` for `/DNAME=1`.
        if self.equals:
            value = value.removeprefix("=")
        return meaning, value
