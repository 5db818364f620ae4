"""The protocol of `evaluate contacts`: what is held out, who sits where, and what is measured."""

from random import Random

import numpy as np
import pytest
from surprise import Dataset, KNNWithMeans, Reader

from smartsan.evaluation.contacts.dissemination import DisseminationTask
from smartsan.evaluation.contacts.judge import CONTACTS, FULL, NONE, Trial, held_by, judge
from smartsan.evaluation.contacts.links import LinksTask, Listing
from smartsan.evaluation.contacts.stage import set_stage
from smartsan.evaluation.contacts.task import Record, every_pair
from smartsan.methods.opportunistic.catalogue import DEVICE_METHODS, device_method
from smartsan.methods.opportunistic.device import Outfit
from smartsan.methods.opportunistic.facts import Facts
from smartsan.model.errors import InputError
from smartsan.model.experiments import Replay

TRACES = {
    "hospital": "hospital_lyon_contacts.dat.gz",
    "office": "workplace_InVS15_tij.dat.gz",
    "school": "HighSchool2013_proximity_net.csv.gz",
}


def real(shared, trace="hospital", **changes):
    data = shared / "data"
    return Replay(
        trace=data / "contacts" / TRACES[trace],
        **{"ratings": data / "filmtrust/ratings.txt", "checkpoints": 1, **changes},
    )


def final(setup, name, seed=1, stage=None, **settings):
    method = device_method(name, settings)
    curves = judge(stage or set_stage(setup, method.task, seed), method, setup, seed).curves
    return {knowledge: curve[-1] for knowledge, curve in curves.items()}


@pytest.fixture
def small(tmp_path):
    random = Random(1)
    rows = [(u, i, random.randint(1, 5), random.random()) for u in range(9) for i in range(30)]
    (tmp_path / "r.csv").write_text(
        "".join(f"u{u},i{i},{r},{t * 1e6:.0f}\n" for u, i, r, t in rows)
    )
    pairs = [(20 * t, *random.sample(range(6), 2)) for t in range(1, 40)]
    (tmp_path / "t.txt").write_text("".join(f"{t} {a} {b}\n" for t, a, b in pairs))
    return Replay(trace=tmp_path / "t.txt", ratings=tmp_path / "r.csv", checkpoints=4)


def test_no_held_out_row_is_ever_published_and_no_seed_mixes_test_and_validation_rows(small):
    asked = {"test": set(), "validation": set()}
    published = {"test": set(), "validation": set()}
    for seed in range(4):
        for rows in asked:
            stage = set_stage(small.model_copy(update={"rows": rows}), "ratings", seed)
            asked[rows].update(every_pair(stage.task.asked))
            published[rows].update((user, log[0][0]) for _, user, log in stage.births)
    assert all(asked.values())
    assert not asked["test"] & (published["test"] | published["validation"] | asked["validation"])
    assert not asked["validation"] & published["validation"]


def test_the_mapping_follows_the_seed_and_not_the_order_of_the_rows(small):
    first, other = (set_stage(small, "ratings", seed) for seed in (1, 2))
    small.ratings.write_text("\n".join(reversed(small.ratings.read_text().splitlines())))
    again = set_stage(small, "ratings", 1)
    assert (again.mapping, again.births) == (first.mapping, first.births)
    assert first.mapping != other.mapping
    assert len(set(first.mapping.values())) == 6


def test_users_who_are_nodes_stay_themselves_and_carriers_get_no_user(small):
    with_kiosk = small.model_copy(update={"carriers": ("5",)})
    assert set(set_stage(with_kiosk, "ratings", 1).mapping) == set("01234")
    small.ratings.write_text("".join(f"{u},i{i},3\n" for u in (1, 4) for i in range(9)))
    assert set_stage(small, "ratings", 1).mapping == {"1": "1", "4": "4"}
    with pytest.raises(InputError, match="carrier '9'"):
        set_stage(small.model_copy(update={"carriers": ("9",)}), "ratings", 1)


def test_ratings_appear_over_the_trace_in_the_order_of_their_times(small):
    stage = set_stage(small, "ratings", 1)
    made = [stage.task.records[user][log[0][0]].time for _, user, log in stage.births]
    appear = [time for time, _, _ in stage.births]
    assert (made, appear) == (sorted(made), sorted(appear))
    assert np.mean(np.isfinite(appear)) == pytest.approx(0.5, abs=0.01)
    assert appear[-1] == stage.trace.start[-1]


@pytest.mark.parametrize("name", ["trust-gossip", "oppcf", "mobhinter-neighbours", "differs"])
def test_the_replays_shared_table_scores_as_the_devices_own_logs_do(small, name):
    stage = set_stage(small, "ratings", 1)
    trial = Trial(stage, device_method(name), small, 1)
    for _ in trial.checkpoints():
        for device in trial.devices.values():
            scores = device.score(trial.known(held_by(device))).items
            by_item = zip(stage.everything.items, scores, strict=True)
            expected = {item: score for item, score in by_item if not np.isnan(score)}
            assert device.opinions() == pytest.approx(expected)


def test_with_no_bytes_a_method_is_its_no_exchange_reference(small):
    starved = final(small.model_copy(update={"contact_bytes": 1}), "mobhinter")
    stage = set_stage(small, "ratings", 1)
    errors = [
        record.values[0] - np.mean([r.values[0] for r in stage.task.records[user].values()])
        for user, items in stage.task.asked.items()
        for record in items.values()
    ]
    assert starved[CONTACTS] == starved[NONE]
    assert starved[NONE]["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert (starved[NONE]["coverage"], starved[FULL]["coverage"]) == (0, 1)


@pytest.mark.parametrize("name", [n for n, m in DEVICE_METHODS.items() if m.task == "ratings"])
def test_a_single_rating_is_held_out_and_guessed_at(small, name):
    small.ratings.write_text("ann,inn,4\n")
    assert final(small, name)[CONTACTS]["rmse"] == 0.5


def test_pearson_cf_predicts_what_surprise_predicts():
    # Surprise centres on the co-rated items, so each user's mean is 3 on those and on all.
    random, rows = Random(2), []
    for user in range(8):
        ratings = [*random.sample([1, 2, 3, 4, 5], 5), *random.sample([1, 5, 3], 3)]
        rows += [(f"u{user}", f"i{i}", r, None) for i, r in enumerate(ratings[: 8 if user else 5])]
    knn = KNNWithMeans(sim_options={"name": "pearson"}, verbose=False)
    knn.fit(Dataset(Reader(rating_scale=(1, 5))).construct_trainset(rows))
    device = device_method("pearson-cf").device("u0", Outfit((1, 5)))
    device.logs = {u: tuple(row[1:3] for row in rows if row[0] == u) for u, *_ in rows}
    for item in "i5", "i6", "i7":
        assert device.opinions()[item] == pytest.approx(knn.predict("u0", item).est)


def test_dissemination_metrics():
    logs = {
        "ann": (
            ("1", "jazz"),
            ("1", "sax"),
            ("2", "jazz"),
            ("2", "pop"),
            ("3", "sax"),
            ("3", "pop"),
        ),
        **{f"{tag}-fan": ((tag, tag),) for tag in ("jazz", "sax", "pop")},
    }
    task = DisseminationTask({"ann": {"new": Record(0, ("jazz", "sax"))}}, "test")
    task.prepare(everything := Facts.of(logs))
    # Whichever tag is dropped, expansion brings it back with its fan, and brings the pop fan too.
    for name, expected in ("ice-habit", [1, 1, 1 / 3, 1]), ("habit", [0, 0, 0, 1 / 2]):
        answers = {"ann": task.answer(device_method(name).device("ann"), everything)}
        assert list(task.measure(answers, answers).values()) == pytest.approx(expected)


def test_link_recovery_metrics():
    records = {user: {f"i{n}": Record(0, ("t",)) for n in range(20)} for user in ("ann", "bob")}
    task = LinksTask(records | {"cat": {"i0": Record(0, ("t",))}}, "test")
    assert {user: len(items) for user, items in task.asked.items()} == {"ann": 1, "bob": 1}
    everything = Facts.of({user: tuple((i, "t") for i in task.records[user]) for user in records})
    task.prepare(everything)
    found = task.answer(device_method("p-pliers").device("ann"), everything)
    assert [everything.items[item] for item in found.top] == list(task.asked["ann"])
    answers = {"ann": Listing([98, 99, *found.top], True), "bob": Listing([], False)}
    metrics = task.measure(answers, {"ann": Listing([97, 99], True)})
    assert metrics == {"hit_rate": 0.5, "ndcg": 0.25, "likeness": 0.5, "coverage": 0.5}


@pytest.mark.parametrize("trace", TRACES)
def test_trust_gossip_beats_mobhinter_with_half_the_bytes_near_full_knowledge(shared, trace):
    setup = real(shared, trace)
    stage = set_stage(setup, "ratings", 1)
    ours, published = (final(setup, name, stage=stage) for name in ("trust-gossip", "mobhinter"))
    assert ours[CONTACTS]["rmse"] <= published[CONTACTS]["rmse"]
    assert ours[CONTACTS]["bytes"] <= published[CONTACTS]["bytes"] / 2
    assert ours[CONTACTS]["rmse"] <= 1.02 * ours[FULL]["rmse"]


def test_fake_profiles_work_on_a_server_and_encounters_blunt_them(shared):
    calm, attacked = (real(shared, preferences="synthetic", attackers=n) for n in (0, 5))
    before = final(calm, "locpref-ind")[FULL]["target_leaks"]
    guarded, unguarded = (final(attacked, "locpref", reputation=r) for r in ("met", "off"))
    assert unguarded[FULL]["target_leaks"] > before + 0.4
    assert guarded[CONTACTS]["target_leaks"] < unguarded[CONTACTS]["target_leaks"] - 0.3
