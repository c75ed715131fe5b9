"""Reads the JSON files in which CMake and Meson describe a build."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from incgraph.errors import FileError
from incgraph.files.text import read_text


@contextmanager
def document(path: str) -> Iterator[Any]:
    """Gives the parsed file. A missing key or a wrong type within the `with` block becomes a `FileError`."""
    text = read_text(path)
    try:
        yield json.loads(text)
    except json.JSONDecodeError as error:
        raise FileError(path, f"not valid JSON: {error.msg} (line {error.lineno})") from error
    except KeyError as error:
        raise FileError(path, f"an entry lacks {error}") from error
    except (TypeError, AttributeError, IndexError, ValueError, RecursionError) as error:
        raise FileError(path, f"not in the form that its build system writes: {error}") from error
