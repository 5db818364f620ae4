import random

from hypothesis import given
from hypothesis import strategies as st

from smartsan.platform.channel import FRAME_BYTES, WINDOW, Channel
from smartsan.platform.sealing import seal, unseal


class Wire:
    """Two channels, and the frames on their way between them."""

    def __init__(self):
        self.time, self.flying, self.seen = 0.0, [], []
        self.got, self.restarts, self.ends = {"a": [], "b": []}, [], {}
        self.boot("a", "1")
        self.boot("b", "1")

    def boot(self, end, run):
        other = "b" if end == "a" else "a"

        def transmit(frame):
            self.flying.append((other, frame))
            self.seen.append((other, frame))

        self.ends[end] = Channel(
            end + run,
            transmit,
            self.got[end].append,
            lambda: self.restarts.append(end),
            lambda: self.time,
        )

    def beat(self):
        self.time += 0.5
        for channel in self.ends.values():
            channel.beat()

    def settle(self, beats=12):
        for _ in range(beats):
            self.beat()
            while self.flying:
                end, frame = self.flying.pop(0)
                self.ends[end].receive(frame)


@given(st.integers(0, 2**32), st.floats(0, 0.6))
def test_batches_arrive_once_and_in_order_whatever_the_network_does(seed, loss):
    dice, wire = random.Random(seed), Wire()
    sent = {"a": [], "b": []}
    for number in range(60):
        end = dice.choice("ab")
        batch = [number, "x" * dice.choice([0, 10, 2 * FRAME_BYTES])]
        wire.ends[end].send(batch)
        sent[end].append(batch)
        if dice.random() < 0.4:
            wire.beat()
        wire.flying += dice.sample(wire.seen, min(2, len(wire.seen)))
        dice.shuffle(wire.flying)
        for _ in range(len(wire.flying) // 2):
            to, frame = wire.flying.pop()
            if dice.random() > loss:
                wire.ends[to].receive(frame)
    wire.settle(40)
    assert wire.got == {"a": sent["b"], "b": sent["a"]}
    assert wire.ends["a"].backlog == wire.ends["b"].backlog == 0


def test_recorded_frames_do_nothing_after_either_end_restarts():
    wire = Wire()
    wire.ends["a"].send("once")
    wire.settle()
    for restarted in "ba":
        recorded = list(wire.seen)
        wire.boot(restarted, "2")
        wire.settle()
        wire.flying += recorded
        wire.settle()
    wire.ends["a"].send("later")
    wire.settle()
    assert wire.got["b"] == ["once", "later"]
    assert wire.restarts == ["a", "b"]


def test_replayed_frames_do_not_make_a_dead_host_look_alive():
    wire = Wire()
    wire.settle()
    heard = wire.ends["b"].heard
    wire.time += 100
    for to, frame in list(wire.seen):
        if to == "b":
            wire.ends["b"].receive(frame)
    assert wire.ends["b"].heard == heard


def test_a_restart_with_the_clock_set_back_still_connects():
    wire = Wire()
    wire.settle()
    wire.boot("a", "0")
    wire.settle()
    wire.ends["a"].send("hello")
    wire.settle()
    assert wire.got["b"] == ["hello"]


def test_nothing_goes_to_a_stranger_and_only_a_window_to_a_silent_peer():
    wire = Wire()
    wire.ends["a"].send("x" * 40 * FRAME_BYTES)
    wire.ends["a"].beat()
    assert not any(frame.data for _, frame in wire.seen)
    wire.settle()
    wire.ends["a"].send("x" * 40 * FRAME_BYTES)
    assert [len(frame.data) for _, frame in wire.flying] == [FRAME_BYTES] * WINDOW


def test_a_sealed_frame_opens_only_unchanged_with_the_secret_at_its_receiver():
    wire = Wire()
    wire.settle()
    wire.ends["a"].send("a private position")
    frame = wire.flying[-1][1]
    text = seal("secret", "a", "b", frame)
    assert unseal("secret", "b", text) == ("a", frame)
    assert unseal("other", "b", text) is None
    assert unseal("secret", "c", text) is None
    assert unseal("secret", "b", text.replace(" a ", " c ", 1)) is None
    assert unseal("secret", "b", text[:-9] + "AB"[text[-9] == "A"] + text[-8:]) is None
    assert unseal("secret", "b", "smartsan:1 é") is None
