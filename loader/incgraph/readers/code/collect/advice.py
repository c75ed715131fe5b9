"""Words the remedies that `doctor` suggests.

A remedy never names a flag or an input that the load already had: after `load --system`, it would be no help
to be told to load with `--system`.
"""

from incgraph.readers.options import ReadOptions


class Advice:
    """The remedy for each kind of problem, for one load. Each public method returns whole sentences."""

    def __init__(self, options: ReadOptions, database: bool = True, records: bool = False) -> None:
        """`database` and `records` say whether the load had such inputs."""
        self._options = options
        self._database = database
        self._records = records

    def ambiguous(self) -> str:
        load_database = None if self._database else "load compile_commands.json"
        return _sentence(self._give("the right folder"), self._exclude(), load_database)

    def ambiguous_module(self) -> str:
        return _sentence("load one target's compile commands at a time", self._exclude())

    def missing_resource(self) -> str:
        return "Generate it, or give the compiler its folder with --embed-dir."

    def missing(self, may_be_installed: bool) -> str:
        ways = ["build the project so that it is generated", self._give("its folder")]
        if may_be_installed and not self._options.system:
            ways.append("load with --system if it is an installed library's")
        return _sentence(*ways)

    def missing_under_a_condition(self) -> str:
        learn = f"To learn whether it is needed, {self._exact()}. " if self._exact() else ""
        return f"{learn}If it is needed, {self._give('its folder')}."

    def off_the_path(self, folder: str) -> str:
        """For a name that a file in `folder` would fit, although that folder is not on the include path."""
        ways = [f"if that file is meant, {self._give(folder)}"]
        if exact := self._exact():
            ways.append(f"{exact} to be sure")
        return _sentence(*ways)

    def system_header(self) -> str:
        return "To size and follow it, " + _alternatives(self._system(), self._give("its folder")) + "."

    def computed(self) -> str:
        records = "define the macro" if self._records else "add the depfiles of a finished build"
        return _sentence(self._exact(), records)

    def read_system_headers(self) -> str:
        if self._options.exact:
            return "Mend what kept this unit's compiler from running, or rename the file."
        return _sentence(self._system(), self._exact())

    def root(self, folder: str) -> str:
        return f"Make {folder} the root." if self._options.root else f"Load with --root {folder}"

    def mapping(self, flag: str) -> str:
        """`flag` is `--map FROM=TO`."""
        return f"Map {flag.partition(' ')[2]} as well." if self._options.path_map else f"Load with {flag}"

    def _give(self, folder: str) -> str:
        return f"add {folder} to the search path" if self._options.include_dirs else f"give {folder} with -I"

    def _exclude(self) -> str:
        return "leave out the copies" if self._options.exclude else "--exclude the copies"

    def _system(self) -> str | None:
        return None if self._options.system else "load with --system"

    def _exact(self) -> str | None:
        if self._options.exact:
            return None
        return "load with --exact" if self._database else "load compile_commands.json with --exact"


def _alternatives(*ways: str | None) -> str:
    """`ways` joined with "or". None stands for a way that the load has already tried."""
    return ", or ".join(way for way in ways if way is not None)


def _sentence(*ways: str | None) -> str:
    text = _alternatives(*ways)
    return f"{text[0].upper()}{text[1:]}."
