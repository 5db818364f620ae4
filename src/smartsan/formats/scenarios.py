"""Reads a scenario file, and lays a command's options over it."""

from collections.abc import Sequence
from pathlib import Path

from smartsan.formats.toml import read_toml
from smartsan.model.errors import InputError
from smartsan.model.scenario import Scenario


def read_scenario(
    path: Path | None = None,
    objects: Sequence[Path] = (),
    empty: bool = False,
    seed: int | None = None,
) -> Scenario:
    """Files that a scenario names are found from the scenario's own folder."""
    scenario = Scenario() if path is None else read_toml(path, Scenario)
    simulated = scenario.city.simulated and not empty
    if objects and not simulated:
        raise InputError(
            "--objects is for a simulated city; fill an empty one with `smartsan inject`"
        )
    named = [path.parent / file for file in scenario.city.objects] if path else []
    city = scenario.city.model_copy(
        update={"objects": (*objects,) or (*named,), "simulated": simulated}
    )
    return scenario.model_copy(
        update={"city": city, "seed": scenario.seed if seed is None else seed}
    )
