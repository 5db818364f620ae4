"""What trust and groups add to the default ranker, and what fake profiles can do to it.

    python benchmarks/ranking_studies.py real|simulated|attack [--quick] [--json]

Every figure is an accuracy, and the same on any machine.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from smartsan.cli.output import print_json, print_table
from smartsan.evaluation.attack import Attack, push_attack
from smartsan.evaluation.places import evaluate_places
from smartsan.evaluation.ratings import evaluate_ratings
from smartsan.formats.ratings import read_ratings, read_trust
from smartsan.formats.visits import read_check_ins
from smartsan.iot_sim import city, people
from smartsan.iot_sim.simulation import simulate
from smartsan.model.parameters import Parameters
from smartsan.model.scenario import Scenario
from smartsan.model.times import DAY, HOUR

NO_GROUPS = {"groups": {"max_groups": 0}}


def check_ins(options, name):
    data = read_check_ins(options.data / name)
    return replace(data, visits=data.visits[:6000]) if options.quick else data


def real(options):
    for name in ("austin", "phoenix"):
        data = check_ins(options, name)
        variants = {"nothing": (data, {}), "groups": (data, NO_GROUPS)}
        if data.friends:
            variants["trust and groups"] = replace(data, friends=[]), NO_GROUPS
        for without, (visits, sections) in variants.items():
            [result] = evaluate_places(visits, ["default"], Parameters(**sections))
            yield {"data": name, "without": without, "value": result.metrics["ndcg"]}
    train, test = (read_ratings(options.data / f"filmtrust/{n}.csv") for n in ("train", "test"))
    trust = read_trust(options.data / "filmtrust/trust.txt")
    for without, statements in (("nothing", trust), ("trust", [])):
        [result] = evaluate_ratings(train, test, statements, ["default"])
        yield {"data": "filmtrust", "without": without, "value": result.metrics["rmse"]}


def enjoyment(seed, duration, trust, sections):
    """How much people enjoyed the places that they went to on advice, from 0 to 1."""
    enjoyed = []

    def note(event):
        if event["event"] == "visit" and event["followed"]:
            enjoyed.append(event["enjoyment"])

    with patch.object(city, "friendships", people.friendships if trust else lambda _: []):
        simulate(Scenario(seed=seed, **sections), duration, note)
    return np.mean(enjoyed)


def simulated(options):
    seeds, duration = ([1], 3 * HOUR) if options.quick else (range(1, 7), 12 * HOUR)
    variants = {
        "nothing": (True, {}),
        "trust": (False, {}),
        "groups": (True, NO_GROUPS),
        "trust and groups": (False, NO_GROUPS),
    }
    for without, variant in variants.items():
        values = [enjoyment(seed, duration, *variant) for seed in seeds]
        yield {
            "without": without,
            "enjoyment": np.mean(values),
            "by_seed": np.round(values, 4).tolist(),
        }


def attack(options):
    attacks = {
        "trust each other": Attack(),
        "declare no trust": Attack(ties=0),
    }
    if options.patient:
        attacks = {name: replace(one, lasts=120 * DAY) for name, one in attacks.items()}
    if options.quick:
        attacks = dict([*attacks.items()][:1])
    methods, size = ["default", "user-knn-cosine"], (1, 100) if options.quick else (2, 300)
    rises = push_attack(check_ins(options, options.city), methods, [*attacks.values()], *size)
    for fakes, rise in zip(attacks, rises, strict=True):
        yield {"fakes": fakes, **rise}


def main():
    studies = {study.__name__: study for study in (real, simulated, attack)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--city", default="austin", help="the check-ins to attack")
    parser.add_argument("--patient", action="store_true", help="attack for 120 days, not for 7")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    options = parser.parse_args()
    rows = list(studies[options.study](options))
    if options.json:
        print_json({"results": rows})
    else:
        cells = [[f"{v:.4f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
        print_table(list(rows[0]), cells)


if __name__ == "__main__":
    main()
