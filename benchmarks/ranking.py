"""The default ranker beside implicit's ALS, EASE and Surprise, on the same protocols.

    python benchmarks/ranking.py [--quick] [--json] [--data ../shared/data]

Accuracy, the time for a top 10, the time until a new rating counts, and both at 100,000 places.
Times are CPU time on one thread. ALS and EASE are refitted after every 2% of the rows.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

from smartsan.cli.output import print_json, print_table
from smartsan.evaluation.places import evaluate_places, for_replay
from smartsan.evaluation.ratings import evaluate_ratings
from smartsan.evaluation.replay import Replay
from smartsan.formats.ratings import read_ratings, read_trust
from smartsan.formats.visits import read_check_ins
from smartsan.methods.city.matrices import visit_matrix
from smartsan.methods.recommend import FittedScorer, Ranker, Scores
from smartsan.methods.recommend.registry import make_scorer
from smartsan.model.feedback import Feedback
from smartsan.model.owners import user_owner
from smartsan.model.parameters import Parameters
from smartsan.model.recommendations import Query
from smartsan.model.services import CityObject


class Als(FittedScorer):
    def fit(self):
        self.links = csr_matrix(visit_matrix(self.city) > 0, dtype=np.float32)
        self.model = AlternatingLeastSquares(32, 30.0, alpha=4.0, num_threads=1, random_state=0)
        self.model.fit(self.links, show_progress=False)

    def top(self, person):
        return self.model.recommend(person, self.links[person], 10)

    def score(self, ask, services):
        self.refresh()
        users, items = self.model.user_factors, self.model.item_factors
        if ask.person >= len(users):
            return Scores(np.zeros(len(services)))
        return Scores(np.append(items @ users[ask.person], -1).take(services, mode="clip"))


def ease_as_published(links):
    """Steck's algorithm inverts places × places. Our `ease` gets the same from people × people."""
    inverse = np.linalg.inv((links.T @ links).toarray() + 300 * np.eye(links.shape[1]))
    return inverse / -inverse.diagonal()


def seconds(work, inputs=((),)):
    started = time.process_time()
    for arguments in inputs:
        work(*arguments)
    return (time.process_time() - started) / len(inputs)


def accuracy(data):
    parameters = Parameters(ranker={"plugins": {"als": f"{__name__}:Als"}})
    results = evaluate_places(data, ["default", "als", "ease"], parameters)
    return {f"ndcg_{result.method}": result.metrics["ndcg"] for result in results}


def speed(data, places):
    """Each of the last check-ins is taken in, and then its user asks, as in a live city."""
    replay = Replay(data, for_replay(Parameters(), ["default"]))
    city, groups = replay.city, replay.city.parameters
    visits = [Feedback(user=user, service=place, time=when) for user, place, when in data.visits]
    city.parameters = ungrouped = for_replay(groups, [])
    for row, visit in enumerate(visits[:-1000]):
        if row == max(0, len(visits) - 4000):
            city.parameters = groups
        replay.take(visit)
    ranker, als = Ranker(city), Als(city)
    refits = {
        "als": seconds(als.fit),
        "ease": seconds(ease_as_published, [(als.links,)]),
        "our_ease": seconds(make_scorer(city, "ease").fit),
    }
    known = als.links.shape[0]

    def stream(visits):
        spent = np.zeros(3)
        for visit in visits:
            query = Query(user=visit.user, time=visit.time + 60)
            # Feedback counts without waiting for groups, which form on a timer of their own.
            city.parameters = ungrouped
            spent[0] += seconds(ranker.learn, [(visit,)]) + seconds(replay.take, [(visit,)])
            city.parameters = groups
            replay.rounds.act(user_owner(visit.user))
            spent[1] += seconds(ranker.recommend, [(query,)])
            spent[2] += seconds(als.top, [(city.people.find(visit.user) % known,)])
        return spent / len(visits)

    def steady():
        queries = [(Query(user=user, time=visits[-1].time),) for user in city.users] * 3
        people = [(city.people.find(query.user) % known,) for (query,) in queries]
        pairs = [(seconds(ranker.recommend, queries), seconds(als.top, people)) for _ in range(3)]
        return np.min(pairs, axis=0)

    taking, answering, als_answering = stream(visits[-1000:])
    ours, theirs = steady()
    random, real = np.random.default_rng(0), list(data.places.values())
    for n in range(places - len(city.objects)):
        near, (north, east) = real[n % len(real)], random.normal(0, 0.02, 2)
        city.put_object(CityObject(id=f"more{n}", lat=near.lat + north, lon=near.lon + east))
    ours_large, als_again = steady()
    return {
        "top10_us": 1e6 * ours,
        "top10_als_us": 1e6 * theirs,
        "top10_times_als": ours / theirs,
        "top10_after_a_visit_us": 1e6 * answering,
        "top10_after_a_visit_als_us": 1e6 * als_answering,
        "top10_after_a_visit_times_als": answering / als_answering,
        "large_places": places,
        "top10_large_us": 1e6 * ours_large,
        "top10_large_times_small": ours_large / als_again / (ours / theirs),
        "until_feedback_counts_ms": 1e3 * (taking + answering),
        **{f"refit_{name}_ms": 1e3 * spent for name, spent in refits.items()},
        **{f"sooner_than_{name}": spent / (taking + answering) for name, spent in refits.items()},
    }


def ratings(folder, quick, ours_ms):
    train, test = (read_ratings(folder / f"{part}.csv") for part in ("train", "test"))
    [ours] = evaluate_ratings(train, test, read_trust(folder / "trust.txt"), ["default"])
    figures = {"rmse_default": ours.metrics["rmse"]}
    rows = zip(train.users, train.items, train.values, [None] * len(train.users), strict=True)
    trainset = surprise.Dataset(surprise.Reader(rating_scale=(0.5, 4))).construct_trainset([*rows])
    peers = {"svd": surprise.SVD(n_epochs=40, lr_all=0.01, reg_all=0.1, random_state=0)}
    if not quick:
        options = {"name": "pearson_baseline", "user_based": False}
        peers["knn"] = surprise.KNNBaseline(sim_options=options, verbose=False)
        peers["svdpp"] = surprise.SVDpp(n_epochs=40, lr_all=0.01, reg_all=0.1, random_state=0)
    for name, peer in peers.items():
        refit_ms = 1e3 * seconds(peer.fit, [(trainset,)])
        predicted = [peer.predict(*pair).est for pair in zip(test.users, test.items, strict=True)]
        figures[f"rmse_surprise_{name}"] = np.sqrt(np.mean((predicted - test.values) ** 2))
        figures[f"sooner_than_surprise_{name}"] = refit_ms / ours_ms
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    options = parser.parse_args()
    austin = read_check_ins(options.data / "austin")
    figures = speed(austin, 20_000 if options.quick else 100_000)
    figures |= accuracy(replace(austin, visits=austin.visits[:4000]) if options.quick else austin)
    figures |= ratings(
        options.data / "filmtrust", options.quick, figures["until_feedback_counts_ms"]
    )
    if options.json:
        print_json({name: float(value) for name, value in figures.items()})
    else:
        print_table(["figure", "value"], [(name, f"{v:.4g}") for name, v in figures.items()])


if __name__ == "__main__":
    main()
