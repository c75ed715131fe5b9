"""Arguments that the driver hands through to a later stage, as with `-Xclang` and `-Wp,`."""

from collections.abc import Iterable, Iterator

SEPARATE = ("-Xclang", "-Xpreprocessor")
JOINED = ("-Xclang=", "-Wp,", "/clang:", "-clang:")


def unwrapped(words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each argument, after the option that hands it through, or after ""."""
    remaining = iter(words)
    for word in remaining:
        if word in SEPARATE:
            yield word, next(remaining, "")
        elif word.startswith("-Xclang="):
            yield "-Xclang", word[8:]
        elif word.startswith("-Wp,"):
            yield from (("-Wp,", part) for part in word.split(",")[1:])
        elif word.startswith(("/clang:", "-clang:")):
            yield "-clang:", word[7:]
        else:
            yield "", word


def wrapped(wrapper: str, word: str) -> list[str]:
    """The words that an item of `unwrapped` came from."""
    return [wrapper, word] if wrapper in SEPARATE else [wrapper + word]
