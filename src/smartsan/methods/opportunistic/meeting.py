"""Two devices in one process, exchanging what they would exchange over the air."""

from collections import deque
from typing import Any

from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.messages import Parcel, size


def meet(
    a: Device[Any], b: Device[Any], seconds: float, budget: int, cut_at: float | None = None
) -> int:
    """Run one contact and return the bytes that crossed. Each side may send half of `budget`.

    With `cut_at`, the link dies after that many bytes. Of a parcel under way, the whole facts
    that came through are kept.
    """
    before = a.sent_bytes + b.sent_bytes
    mine, theirs = a.open(b.name, seconds, budget // 2), b.open(a.name, seconds, budget // 2)
    if mine is None and theirs is None:
        return 0
    under_way = deque([(a, b, mine), (b, a, theirs)])
    left = cut_at
    while under_way:
        sender, receiver, message = under_way.popleft()
        if message is None:
            continue
        if left is not None and cut_at is not None:
            if size(message) > left:
                if isinstance(message, Parcel):
                    receiver.handle(sender.name, message.first(int(left)))
                return int(cut_at)
            left -= size(message)
        if reply := receiver.handle(sender.name, message):
            under_way.append((receiver, sender, reply))
    return a.sent_bytes + b.sent_bytes - before
