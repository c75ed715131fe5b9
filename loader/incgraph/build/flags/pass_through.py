"""Arguments that the driver hands through to a later stage, as in `-Xclang -include` and `-Wp,-MD,a.d`.

The option that does so is called a wrapper here. All code that parses or rewrites a command sees through
wrappers with `unwrapped`, and puts them back with `wrapped`.
"""

from collections.abc import Iterable, Iterator

SEPARATE_WRAPPERS = ("-Xclang", "-Xpreprocessor")
"""The wrappers that hand on the next argument."""
_JOINED_WRAPPERS = ("-Xclang=", "-Wp,", "/clang:", "-clang:")
_TO_PREPROCESSOR = ("-Wp,", "-Xpreprocessor")


def is_wrapper(argument: str) -> bool:
    return argument in SEPARATE_WRAPPERS or argument.startswith(_JOINED_WRAPPERS)


def unwrapped(arguments: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each argument as a pair: its wrapper, or "" if it has none, and the argument itself.

    `-c -Wp,-MD,a.d` gives `("", "-c")`, `("-Wp,", "-MD")` and `("-Wp,", "a.d")`.
    """
    remaining = iter(arguments)
    for argument in remaining:
        if argument in SEPARATE_WRAPPERS:
            yield argument, next(remaining, "")
        elif not argument.startswith(_JOINED_WRAPPERS):
            yield "", argument
        elif argument.startswith("-Xclang="):
            yield "-Xclang", argument.removeprefix("-Xclang=")
        elif argument.startswith("-Wp,"):
            for part in argument.split(",")[1:]:
                yield "-Wp,", part
        else:
            yield "-clang:", argument.partition(":")[2]


def wrapped(wrapper: str, argument: str) -> list[str]:
    """The reverse of `unwrapped`, for one of its pairs."""
    return [wrapper, argument] if wrapper in SEPARATE_WRAPPERS else [wrapper + argument]


def is_followed_by_depfile(wrapper: str, argument: str) -> bool:
    """The preprocessor's own `-MD` and `-MMD` take a file name. The driver's do not."""
    return wrapper in _TO_PREPROCESSOR and argument in ("-MD", "-MMD")
