"""Every method's name, tasks and source. Listing them imports none of them."""

import importlib
import pkgutil
from typing import NamedTuple

import smartsan.methods


class Method(NamedTuple):
    name: str
    """One that ends in a colon wraps another: the rest of the name is its setting `method`."""
    tasks: tuple[str, ...]
    """`places`, `ratings`, or another word for what is not a scorer, such as `contacts`."""
    source: str
    target: str = ""
    """`module:Class` of the scorer."""


def catalogue() -> list[Method]:
    """The `METHODS` of each module in `smartsan.methods.listed`, in the modules' order."""
    folders = [f"{folder}/listed" for folder in smartsan.methods.__path__]
    modules = pkgutil.iter_modules(folders, "smartsan.methods.listed.")
    return [method for found in modules for method in importlib.import_module(found.name).METHODS]
