"""The contact replay against refitting Surprise's kNN on each device, and a day of 1,000 people.

python benchmarks/contacts.py [--quick] [--json]
"""

import argparse
import json
import os
from pathlib import Path
from time import process_time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from surprise import Dataset, KNNWithMeans, Reader

from smartsan.evaluation.contacts.judge import CONTACTS, Trial, judge
from smartsan.evaluation.contacts.stage import set_stage
from smartsan.methods.opportunistic.catalogue import device_method
from smartsan.model.experiments import Replay

DATA = Path(os.environ.get("SMARTSAN_SHARED", Path(__file__).parents[2] / "shared")) / "data"
RATINGS = DATA / "filmtrust/ratings.txt"
SEED = 1


def ours(setup, name):
    """From the files to the metrics, with the full-knowledge and no-exchange references."""
    began = process_time()
    verdict = judge(set_stage(setup, "ratings", SEED), device_method(name), setup, SEED)
    return process_time() - began, verdict.curves[CONTACTS][-1]


def surprise(setup, name, every):
    """Only fitting and predicting are timed, on one device in `every`, and scaled up.

    Surprise is handed each device's knowledge for free. Returns the time for refitting every
    device at every checkpoint, and for refitting only those that learned something.
    """
    stage = set_stage(setup, "ratings", SEED)
    trial = Trial(stage, device_method(name), setup, SEED)
    sample, always, on_news, last = stage.judged[::every], 0.0, 0.0, {}
    data = Dataset(Reader(rating_scale=stage.task.scale))
    for _ in trial.checkpoints():
        for user in sample:
            logs = trial.devices[user].logs
            rows = [(author, item, r, None) for author, log in logs.items() for item, r in log]
            if not rows:
                continue
            began = process_time()
            knn = KNNWithMeans(sim_options={"name": "pearson"}, verbose=False)
            knn.fit(data.construct_trainset(rows))
            for item in stage.task.asked[user]:
                knn.predict(user, item)
            seconds = process_time() - began
            always += seconds
            on_news += seconds * (len(rows) != last.get(user))
            last[user] = len(rows)
    return [seconds * len(stage.judged) / len(sample) for seconds in (always, on_news)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the hospital, and 200 people")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    file = "hospital_lyon_contacts.dat" if options.quick else "HighSchool2013_proximity_net.csv"
    trace = Replay(trace=DATA / f"contacts/{file}.gz", ratings=RATINGS, checkpoints=20)
    people = 200 if options.quick else 1000
    day = Replay(mobility={"model": "working-day", "people": people}, ratings=RATINGS)
    results = []
    for name in "pearson-cf", "mobhinter", "trust-gossip", "oppcf":
        seconds, last = ours(trace, name)
        peer, on_news = surprise(trace, name, every=12)
        results.append(
            {"job": file, "method": name, "cpu_s": seconds, "rmse": last["rmse"]}
            | {"surprise_cpu_s": peer, "times_faster": peer / seconds}
            | {"surprise_on_news_cpu_s": on_news}
        )
    for name in "trust-gossip", "mobhinter":
        seconds, last = ours(day, name)
        job = f"a working day of {people} people"
        results.append({"job": job, "method": name, "cpu_s": seconds, "rmse": last["rmse"]})
    if options.json:
        print(json.dumps({"results": results}))
    else:
        for row in results:
            print(
                *(f"{k}={v:.3f}" if isinstance(v, float) else v for k, v in row.items()), sep="  "
            )


if __name__ == "__main__":
    main()
