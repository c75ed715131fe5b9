"""Reads a rule file or a baseline into its model, with errors that name the file and the place in it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from incgraph import limits
from incgraph.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

_FAULTS_SHOWN = 10


def read_validated(path: Path, parse: Callable[[str], Any], model: type[Model]) -> Model:
    """`parse` turns the file's text into plain data, as `json.loads` does."""
    try:
        limits.check_size(path, path.stat().st_size)
        return model.model_validate(parse(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        faults = error.errors()[:_FAULTS_SHOWN]
        raise InputError("\n".join(f"{path}: {_place(f['loc'])}: {f['msg']}" for f in faults)) from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text\nSave it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def _place(location: tuple[int | str, ...]) -> str:
    """For example, ("rule", 0, "name") gives "rule #1 name"."""
    return " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in location) or "the file"
