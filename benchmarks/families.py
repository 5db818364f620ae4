"""kNN and matrix factorisation against Surprise: fit and predict, side by side.

    python benchmarks/families.py [--quick] [--json] [--data ../shared/data]

Each side starts from ratings already in its own structure, and loading is timed apart. Surprise
runs the same kNN, and for factorisation both its defaults and the settings that did best on
validation rows. Times are CPU seconds on one thread, the least of the repeats.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import surprise

from smartsan.cli.output import print_json, print_table
from smartsan.formats.ratings import read_ratings
from smartsan.methods.city import City
from smartsan.methods.recommend.registry import make_scorer


def knn(name, user_based):
    options = {"name": name, "user_based": user_based}
    return partial(surprise.KNNBaseline, k=40, sim_options=options, verbose=False)


SVD = partial(surprise.SVD, random_state=0)
PEERS = {
    "user-knn": {"KNNBaseline": knn("pearson_baseline", True)},
    "item-knn": {"KNNBaseline": knn("pearson_baseline", False)},
    "user-knn-cosine": {"KNNBaseline": knn("cosine", True)},
    "item-knn-cosine": {"KNNBaseline": knn("cosine", False)},
    "mf": {"SVD, defaults": SVD, "SVD, tuned": partial(SVD, n_epochs=40, lr_all=0.01, reg_all=0.1)},
}


def triples(path):
    ratings = read_ratings(path)
    return list(zip(ratings.users, ratings.items, ratings.values.tolist(), strict=True))


def splits(data, quick):
    yield "FilmTrust", *(triples(data / "filmtrust" / f"{part}.csv") for part in ("train", "test"))
    if not quick:
        rows = triples(data / "movielens-small" / "ratings.csv")
        rows = [rows[n] for n in np.random.default_rng(0).permutation(len(rows))]
        cut = int(0.8 * len(rows))
        yield "MovieLens", rows[:cut], rows[cut:]


def timed(job, repeats):
    seconds = []
    while len(seconds) < repeats and sum(seconds) < 5:
        start = time.process_time()
        result = job()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def load_ours(train, low, high):
    city = City()
    person, service = city.people.add, city.services.add
    city.load_feedback((person(u), service(i), 0.0, (r - low) / (high - low)) for u, i, r in train)
    return city


def load_theirs(train, low, high):
    dataset = surprise.Dataset(surprise.Reader(rating_scale=(low, high)))
    return dataset.construct_trainset([(*row, None) for row in train])


def run_ours(city, method, test, low, high):
    people = np.array([city.people.find(user) for user, _, _ in test])
    services = np.array([city.services.find(item) for _, item, _ in test])
    return low + (high - low) * make_scorer(city, method, "ratings").predict(people, services)


def run_theirs(trainset, peer, test):
    return np.array([answer.est for answer in peer().fit(trainset).test(test)])


def compare(name, train, test, repeats):
    scale = min(row[2] for row in train), max(row[2] for row in train)
    truth = np.array([row[2] for row in test])
    city, load = timed(partial(load_ours, train, *scale), 1)
    trainset, peer_load = timed(partial(load_theirs, train, *scale), 1)
    for method, peers in PEERS.items():
        ours, seconds = timed(partial(run_ours, city, method, test, *scale), repeats)
        for peer_name, peer in peers.items():
            theirs, peer_seconds = timed(partial(run_theirs, trainset, peer, test), repeats)
            yield {
                "data": name,
                "method": method,
                "peer": peer_name,
                "rmse": float(np.sqrt(np.mean((ours - truth) ** 2))),
                "peer_rmse": float(np.sqrt(np.mean((theirs - truth) ** 2))),
                "seconds": seconds,
                "peer_seconds": peer_seconds,
                "speedup": peer_seconds / seconds,
                "load_seconds": load,
                "peer_load_seconds": peer_load,
                "speedup_with_loading": (peer_load + peer_seconds) / (load + seconds),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--quick", action="store_true", help="FilmTrust only, once")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    repeats = 1 if options.quick else 3
    rows = [
        row for split in splits(options.data, options.quick) for row in compare(*split, repeats)
    ]
    if options.json:
        return print_json({"results": rows})
    cells = [[f"{v:.3f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
    print_table(list(rows[0]), cells)


if __name__ == "__main__":
    main()
