"""Finds a scorer by name. Only names that the operator installed or listed are ever imported."""

import pkgutil
from collections.abc import Container, Iterable
from functools import cache

from pydantic import ValidationError

from smartsan.methods.catalogue import Method, catalogue, plugin
from smartsan.methods.city import City
from smartsan.methods.recommend.scorer import Scorer
from smartsan.model.errors import InputError, explain
from smartsan.model.parameters import Parameters, RankerSettings


@cache
def _installed() -> dict[str, Method]:
    return {method.name.casefold(): method for method in catalogue()}


def known_methods(settings: RankerSettings | None = None) -> dict[str, Method]:
    """Ours, those of installed entry points, and the plug-ins in `settings`."""
    listed = settings.plugins if settings else {}
    return _installed() | {n: plugin(n, target) for n, target in listed.items()}


def unwrapped(name: str, known: Container[str]) -> str:
    """The method inside a wrapper such as `prefilter:mf`, or else the name itself."""
    outer, colon, inner = name.partition(":")
    return inner if colon and outer.casefold() + colon in known else name


def with_plugins(parameters: Parameters, names: Iterable[str]) -> Parameters:
    """Lists as a plug-in each name of the form `module:Class`. Never for names from a request."""
    known, plugins = known_methods(parameters.ranker), dict(parameters.ranker.plugins)
    for name in names:
        if ":" in (target := unwrapped(name, known)):
            plugins.setdefault(target, target)
    ranker = parameters.ranker.model_copy(update={"plugins": plugins})
    return parameters.model_copy(update={"ranker": ranker})


def make_scorer(city: City, name: str, task: str = "places") -> Scorer:
    """The method called `name`, with its settings from the city's parameters."""
    settings = city.parameters.ranker
    known = known_methods(settings)
    outer, colon, inner = name.partition(":")
    method = known.get(name) or known.get(name.casefold()) or known.get(outer.casefold() + colon)
    if method is None or task not in method.tasks:
        fitting = ", ".join(m.name for m in known.values() if task in m.tasks)
        cause = f"does not work on {task}" if method else "is unknown"
        if method and "contacts" in method.tasks:
            cause += " (it runs on devices: see `evaluate contacts`)"
        raise InputError(f"the method {name!r} {cause}; choose from {fitting}")
    try:
        scorer = pkgutil.resolve_name(method.target)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"the method {method.target!r} cannot be loaded: {error}") from error
    if not (isinstance(scorer, type) and issubclass(scorer, Scorer)):
        raise InputError(
            f"{method.target!r} is not a subclass of smartsan.methods.recommend.Scorer"
        )
    if scorer.predict is Scorer.predict and (task == "ratings" or scorer.score is Scorer.score):
        raise InputError(f"the method {name!r} does not work on {task}")
    values = settings.methods.get(method.name, {})
    if method.name.endswith(":"):
        if ":" in inner and inner not in settings.plugins:
            raise InputError(f"{method.name} takes the name of a plain method, not {inner!r}")
        values = values | {"method": inner, "task": task}
    try:
        return scorer(city, scorer.Settings(**values))
    except ValidationError as error:
        raise InputError(f"ranker.methods.{method.name}: {explain(error)}") from None
