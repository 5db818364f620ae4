"""Kills, freezes and cuts off the parts of a society under a steady stream of writes.

It counts the acknowledged writes that were lost or counted twice, and times each recovery beside
two stock SPADE agents under the same faults. It exits 1 if anything was lost. It needs Prosody and
PostgreSQL installed. The full form makes at least 50 kills on each store.
"""

import argparse
import json
import math
import random
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from drills.faults import link_faults
from drills.society import running, strike
from drills.stock import stock_under
from smartsan.cli.output import note, print_table

STORES = ("sqlite", "postgresql")
KILLS = 50
SHORT_S = 2
LONG_S = 10
"""Long enough for hosts to give up on each other, and on their connections."""
STOCK_PATIENCE_S = 120


def plan(faults, quick, seed):
    steps = [(fault, SHORT_S) for fault in faults]
    if not quick:
        draw = random.Random(seed)
        kills = [fault for fault in faults if fault.startswith("kill")]
        rounds = math.ceil(KILLS / len(kills)) - 1
        steps += [(fault, draw.uniform(0, 1)) for fault in kills * rounds]
        steps += [(fault, LONG_S) for fault in faults if fault not in kills]
        draw.shuffle(steps)
    return steps


def announced(store, steps):
    for number, step in enumerate(steps, 1):
        note(f"{store}, {number} of {len(steps)}: {step[0]} for {step[1]:.1f} s")
        yield step


def drill(store, quick, seed, logs):
    folder = logs / store
    folder.mkdir(parents=True)
    with running(folder, store) as society, society.stream(seed) as stream:
        steps = plan(society.faults(), quick, seed)
        recovery = strike(society, stream, announced(store, steps), seed)
        stream.stop()
        audit = stream.audit(society.export())
    return {
        "faults": len(steps),
        "kills": sum(fault.startswith("kill") for fault, _ in steps),
        **audit,
        "recovery_s": {
            fault: {"median": round(statistics.median(times), 2), "worst": round(max(times), 2)}
            for fault, times in sorted(recovery.items())
        },
    }


def show(stores, stock):
    counted = ("lost", "counted_twice", "stale_reads")
    print_table(
        ("store", "faults", "kills", "acknowledged", "lost", "counted twice", "stale reads"),
        [
            (
                store,
                one["faults"],
                one["kills"],
                one["acknowledged"],
                *(len(one[key]) for key in counted),
            )
            for store, one in stores.items()
        ],
    )
    rows = []
    for fault in sorted({fault for one in stores.values() for fault in one["recovery_s"]}):
        times = [one["recovery_s"].get(fault) for one in stores.values()]
        row = [fault, *("{median} ({worst})".format(**one) if one else "" for one in times)]
        if theirs := stock.get(fault):
            back = "never" if theirs["recovery_s"] is None else theirs["recovery_s"]
            row += [back, "{lost} of {sent}".format(**theirs)]
        rows.append(row)
    columns = ("fault", *stores, "stock SPADE", "its messages lost")
    print_table(columns, rows, "Seconds to recover: median (worst)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="each fault once")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--store", choices=STORES, action="append", help="by default both")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--logs", type=Path, help="a new folder to keep the hosts' logs in")
    options = parser.parse_args()

    # Stock agents mostly wait, so their trials run meanwhile, each on a Prosody of its own.
    with ThreadPoolExecutor() as pool, tempfile.TemporaryDirectory() as scratch:
        trials = {
            fault: pool.submit(stock_under, fault, SHORT_S, STOCK_PATIENCE_S)
            for fault in link_faults(None, None)
        }
        stores = {
            store: drill(store, options.quick, options.seed, options.logs or Path(scratch))
            for store in options.store or STORES
        }
        stock = {fault: trial.result() for fault, trial in trials.items()}

    if options.json:
        print(json.dumps({"stores": stores, "stock_spade": stock}))
    else:
        show(stores, stock)
    return any(one["lost"] or one["counted_twice"] or one["stale_reads"] for one in stores.values())


if __name__ == "__main__":
    sys.exit(main())
