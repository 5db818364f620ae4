"""Scenarios and experiments: a TOML file checked against a model."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from smartsan.formats.text import read_text
from smartsan.model.errors import InputError, explain

M = TypeVar("M", bound=BaseModel)


def read_toml(path: Path, model: type[M]) -> M:
    try:
        return model.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: values are nested too deeply") from None
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from None
