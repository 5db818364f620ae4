"""Every method's name, tasks and source. Listing them imports none of them."""

import importlib
import pkgutil
from importlib.metadata import entry_points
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
    reads_groups: bool = False


def catalogue() -> list[Method]:
    """The `METHODS` of each module in `smartsan.methods.listed`, then installed plug-ins."""
    folders = [f"{folder}/listed" for folder in smartsan.methods.__path__]
    modules = pkgutil.iter_modules(folders, "smartsan.methods.listed.")
    ours = [method for found in modules for method in importlib.import_module(found.name).METHODS]
    taken = {method.name for method in ours}
    installed = entry_points(group="smartsan.methods")
    return ours + [plugin(e.name, e.value) for e in installed if e.name.casefold() not in taken]


def plugin(name: str, target: str) -> Method:
    return Method(name, ("places", "ratings"), f"plug-in {target}", target, reads_groups=True)
