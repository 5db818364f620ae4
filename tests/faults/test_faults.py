"""The short form of benchmarks/faults.py."""

import json

import pytest

from drills.society import running, strike
from drills.writer import seconds

PLANS = {
    "sqlite": ["kill xmpp", "kill platform", "kill agents-0", "cut connection", "kill everything"],
    "postgresql": [
        "kill postgresql",
        "freeze platform",
        "kill web",
        "silent connection",
        "kill iot_sim",
        "kill everything",
    ],
}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("store", PLANS)
def test_no_acknowledged_write_is_lost_or_counted_twice(store, tmp_path):
    with running(tmp_path, store) as society, society.stream(seed=1) as stream:
        stream.recover(lambda: all(len(writer.ratings) > 1 for writer in stream.writers))
        strike(society, stream, [(fault, 0.5) for fault in PLANS[store]], seed=1)
        stream.stop()
        export = society.export()

        audit = stream.audit(export)
        assert (audit["lost"], audit["counted_twice"], audit["stale_reads"]) == ([], [], [])

        # The audit itself must notice a rating that is gone, and one that is doubled.
        lines, writer = export.splitlines(), stream.writers[0]
        gone, doubled = [line for line in lines if is_acknowledged_rating(line, writer)][:2]
        lines[lines.index(gone)] = doubled
        spoilt = stream.audit("\n".join(lines))
        assert len(spoilt["lost"]) == len(spoilt["counted_twice"]) == 1


def is_acknowledged_rating(line, writer):
    entry = json.loads(line)
    return (
        entry.get("kind") == "feedback"
        and entry["record"]["user"] == writer.user
        and seconds(entry["record"]["time"]) in writer.ratings
    )
