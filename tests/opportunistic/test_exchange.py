import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.evaluation.contacts.replay import meetings, replay
from smartsan.methods.opportunistic.catalogue import DEVICE_METHODS, device_method
from smartsan.methods.opportunistic.device import Outfit
from smartsan.methods.opportunistic.meeting import meet
from smartsan.methods.opportunistic.messages import Ask, Messages, Parcel, Want, size
from smartsan.model.contacts import merge_sightings
from smartsan.model.devices import Radio
from smartsan.model.errors import InputError

NODES = tuple("abcdef")
node = st.integers(0, len(NODES) - 1)
contacts = st.lists(
    st.tuples(node, node, st.integers(0, 50)).filter(lambda c: c[0] != c[1]),
    min_size=1,
    max_size=25,
    unique_by=lambda c: c[2],
)
facts = st.lists(st.tuples(st.integers(0, 50), node), max_size=12).map(sorted)


def device(name, count=0, method="mobhinter", **outfit):
    made = device_method(method).device(name, Outfit(**outfit))
    made.publish((f"{name}-é{n}", n % 3 / 2) for n in range(count))
    return made


def run(method, contacts, facts, radio, cut=0.0):
    a, b, time = np.array(contacts).T
    trace = merge_sightings(NODES, a, b, time, time + 0.5)
    chosen = DEVICE_METHODS[method]
    devices = [chosen.device(name, Outfit(memory_bytes=radio.memory_bytes)) for name in NODES]
    value = "tag" if chosen.task in ("links", "dissemination") else 1
    births = [(t, devices[n], ((f"fact{i}", value),)) for i, (t, n) in enumerate(facts)]
    list(replay(trace, [[d] for d in devices], births, [100], radio, cut))
    return [{item for log in d.logs.values() for item, _ in log} for d in devices]


def along_chains(contacts, facts):
    """For each node, the facts that a time-respecting chain of contacts can bring to it."""
    reach = [set() for _ in NODES]
    for number, (born, author) in enumerate(facts):
        holders = {author}
        for a, b, time in sorted(contacts, key=lambda contact: contact[2]):
            if time >= born and holders & {a, b}:
                holders |= {a, b}
        for holder in holders:
            reach[holder].add(f"fact{number}")
    return reach


@pytest.mark.parametrize("method", DEVICE_METHODS)
@given(contacts, facts, st.sampled_from([150, 100_000]), st.sampled_from([None, 60]))
def test_data_travels_only_along_time_respecting_chains(method, contacts, facts, budget, memory):
    radio = Radio(bytes_per_s=1e6, contact_bytes=budget, memory_bytes=memory)
    held = run(method, contacts, facts, radio, cut=0.3)
    assert all(map(set.issubset, held, along_chains(contacts, facts)))


@given(contacts, facts)
def test_an_epidemic_exchange_uses_every_such_chain(contacts, facts):
    assert run("mobhinter", contacts, facts, Radio(bytes_per_s=1e6)) == along_chains(
        contacts, facts
    )


def encode(message):
    return Messages([message]).model_dump_json().encode()[1:-1]


def decode(sent):
    return Messages.model_validate_json(b"[%s]" % sent).root[0]


def over_the_air(a, b, budget, lose=()):
    """Like `meet`, but through bytes. Returns what was sent."""
    under_way = [(a, b, a.open(b.name, 20, budget // 2)), (b, a, b.open(a.name, 20, budget // 2))]
    sent = []
    for sender, receiver, message in under_way:
        if message is not None:
            sent.append(encode(message))
            if len(sent) not in lose:
                under_way.append((receiver, sender, receiver.handle(sender.name, decode(sent[-1]))))
    return sent


def well_informed(name):
    made = device(name, 5)
    for number in range(12):
        meet(made, device(f"{name}{number}", number), 20, 10_000)
    return made


@given(st.integers(0, 4000))
def test_the_bytes_counted_are_the_bytes_sent_and_within_budget(budget):
    a, b, wired_a, wired_b = map(well_informed, "abab")
    spent = meet(a, b, 20, budget)
    assert spent == sum(map(len, over_the_air(wired_a, wired_b, budget))) <= budget
    assert (a.logs, b.logs) == (wired_a.logs, wired_b.logs)


@given(st.integers(200, 900), st.sets(st.integers(1, 10)))
def test_small_and_lossy_contacts_add_up_to_everything(budget, lose):
    a, b = well_informed("a"), well_informed("b")
    everything = a.logs | b.logs
    over_the_air(a, b, budget, lose)
    for _ in range(150):
        meet(a, b, 20, budget)
    assert a.logs == b.logs == everything


def test_only_what_the_peer_lacks_is_sent():
    a, b, c = device("a", 3), device("b"), device("c")
    meet(a, b, 20, 10_000)
    a.publish([("new", 1)])
    meet(a, c, 20, 10_000)
    parcels = [m for m in map(decode, over_the_air(b, c, 10_000)) if isinstance(m, Parcel)]
    assert parcels == [Parcel({"a": (3, (("new", 1),))})]
    assert all(isinstance(decode(sent), Ask) for sent in over_the_air(b, c, 10_000))


def test_a_cut_contact_keeps_whole_facts_and_the_next_one_goes_on_from_there():
    a, b = device("a", 40), device("b")
    assert meet(a, b, 20, 10_000, cut_at=400) == 400
    kept = len(b.logs["a"])
    assert 10 < kept < 30
    assert b.logs["a"] == a.logs["a"][:kept]
    assert over_the_air(b, a, 10_000)[0] == encode(Want({"a": kept}))
    assert b.logs["a"] == a.logs["a"]


@pytest.mark.parametrize(("method", "kept"), [("mobhinter", "de"), ("trust-gossip", "be")])
def test_a_full_memory_drops_the_stalest_or_the_least_trusted(method, kept):
    a = device("a", 50, method, memory_bytes=2 * size(device("b", 5).logs))
    a.trust = {"b": 0.9}
    for other in device("b", 5), device("c", 5), device("d", 5), device("e", 5), device("z", 40):
        meet(a, other, 20, 10_000)
    assert {name: len(log) for name, log in a.logs.items()} == {"a": 50} | dict.fromkeys(kept, 5)


def test_a_carrier_hands_on_what_a_person_would_not():
    for carrier in False, True:
        a, c = device("a", 2, "differs"), device("c", 0, "differs")
        between = device("kiosk", 0, "differs", carrier=carrier)
        meet(a, between, 20, 1000)
        meet(between, c, 20, 1000)
        assert ("a" in c.logs) == carrier


def test_a_device_gives_nothing_that_it_does_not_offer_and_takes_nothing_unasked():
    a, b = device("a", 1, "oppcf"), device("b", 1, "oppcf")
    meet(a, b, 20, 1000)
    assert b.handle("c", Want({"b": 0})) is None
    b.open("c", 20, 1000)
    assert b.handle("c", Want({"a": 0})) == Parcel({"a": (0, ())})
    b.handle("c", Parcel({"b": (1, (("x", 1),)), "z": (0, (("x", 1),))}))
    assert b.logs == a.logs


def test_a_withdrawn_fact_is_no_longer_given_out():
    a, b = device("a"), device("b")
    a.restate([("clinic", 1), ("park", 1)])
    a.restate([("park", 1)], private=[("clinic", 1)])
    assert b"clinic" not in b"".join(over_the_air(a, b, 1000))
    assert ("park", 1) in b.logs["a"]


@pytest.mark.parametrize("method", ["trust-gossip", "oppcf", "mobhinter-met", "locpref"])
def test_a_forgotten_author_leaves_no_trace(method):
    a, gone, c = (device(name, 30, method) for name in ("a", "gone", "c"))
    meet(gone, c, 20, 10_000)
    meet(a, gone, 20, 400)
    meet(a, c, 20, 400)
    assert a.logs["gone"]
    a.forget("gone")
    assert "gone" not in repr(
        [vars(a), vars(a._shelf), [link.lacking for link in a._links.values()]]
    )


def test_a_long_contact_is_several_meetings():
    trace = merge_sightings("abc", [0, 1], [1, 2], [0, 70], [130, 80])
    assert list(meetings(trace, 60)) == [
        (0, 0, 1, 60),
        (60, 0, 1, 60),
        (70, 1, 2, 10),
        (120, 0, 1, 10),
    ]


def test_a_contact_of_absurd_length_is_refused():
    with pytest.raises(InputError, match="check the unit of time"):
        meetings(merge_sightings("ab", [0], [1], [0], [1e12]), 3600)
