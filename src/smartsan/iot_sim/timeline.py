"""Lets behaviours wait in the city's time, which may run fast, or be paused."""

from weakref import WeakKeyDictionary

from smartsan.model.records import Clock
from smartsan.model.times import DAY, HOUR
from smartsan.platform.behaviours import Repeater
from smartsan.platform.records import CLOCK
from smartsan.platform.view import View


class Timeline:
    def __init__(self, view: View) -> None:
        self._view = view
        self._behaviours: WeakKeyDictionary[Repeater, None] = WeakKeyDictionary()
        self.running = False
        """False until the clock has been set back to where the city stopped."""
        view.listen(CLOCK, self._clock_changed)

    def now(self) -> float:
        return self._view.now()

    def until(self, time: float) -> float | None:
        """What a `Repeater`'s work returns to be called at `time`. None during a pause."""
        clock = self._view[CLOCK].get("")
        if clock is None or not clock.speed or not self.running:
            return None
        return max(0.0, time - self.now()) / clock.speed

    def follow(self, behaviour: Repeater) -> None:
        """Wake `behaviour` whenever the speed changes, so that it works out its wait again."""
        self._behaviours[behaviour] = None

    def _clock_changed(self, old: Clock | None, new: Clock | None) -> None:
        if old is None or new is None or old.speed != new.speed:
            self._wake()

    def run(self) -> None:
        if not self.running:
            self.running = True
            self._wake()

    def _wake(self) -> None:
        for behaviour in list(self._behaviours):
            behaviour.soon()


def solar_hour(time: float, lon: float) -> float:
    return (time + lon / 360 * DAY) % DAY / HOUR
