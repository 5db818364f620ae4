"""A small HTTP load generator for loopback, cheap enough to share two cores with its target."""

import asyncio
import json
import time
from collections import Counter

import httptools
import numpy as np


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.parser = transport, httptools.HttpResponseParser(self)

    def data_received(self, data):
        self.parser.feed_data(data)

    def on_message_complete(self):
        self.answer.set_result(self.parser.get_status_code())

    def connection_lost(self, error):
        if getattr(self, "answer", None) and not self.answer.done():
            self.answer.set_result(0)

    def ask(self, request):
        self.answer = asyncio.get_running_loop().create_future()
        self.transport.write(request)
        return self.answer


class Load:
    """Requests are `(method, path, body)`. Each run gives its rate, statuses and delays."""

    def __init__(self, port, token=""):
        self.port, self.idle = port, []
        self.headers = f"Host: x\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json"

    async def ask(self, method, path, body=None):
        while self.idle and self.idle[-1].transport.is_closing():
            self.idle.pop()
        if self.idle:
            connection = self.idle.pop()
        else:
            loop = asyncio.get_running_loop()
            _, connection = await loop.create_connection(Connection, "127.0.0.1", self.port)
        text = "" if body is None else json.dumps(body)
        head = f"{method} {path} HTTP/1.1\r\n{self.headers}\r\nContent-Length: {len(text)}"
        status = await connection.ask(f"{head}\r\n\r\n{text}".encode())
        self.idle.append(connection)
        return status

    async def flat_out(self, requests, at_once=64, seconds=600):
        """As fast as answers come, until the requests or the time run out."""
        requests, results, started = iter(requests), [], time.perf_counter()

        async def worker():
            for request in requests:
                if (sent := time.perf_counter()) - started > seconds:
                    return
                results.append((await self.ask(*request), time.perf_counter() - sent))

        await asyncio.gather(*(worker() for _ in range(at_once)))
        return summary(results, time.perf_counter() - started)

    async def paced(self, requests, per_second, seconds):
        """At a set rate. A delay counts from when the request was due, so stalls are not hidden."""
        results, waiting, started = [], set(), time.perf_counter()

        async def one(request, due):
            results.append((await self.ask(*request), time.perf_counter() - due))

        for number, request in zip(range(int(per_second * seconds)), requests, strict=False):
            due = started + number / per_second
            if (wait := due - time.perf_counter()) > 0:
                await asyncio.sleep(max(wait, 0.001))
            waiting.add(task := asyncio.create_task(one(request, due)))
            task.add_done_callback(waiting.discard)
        await asyncio.gather(*waiting)
        return summary(results, time.perf_counter() - started)


def summary(results, seconds):
    def delay_ms(ok, percentile):
        delays = [delay for status, delay in results if (200 <= status < 300) == ok]
        return round(float(np.percentile(delays, percentile)) * 1000, 1) if delays else None

    statuses = Counter(status for status, _ in results)
    done = sum(count for status, count in statuses.items() if 200 <= status < 300)
    return {
        "per_s": round(done / seconds),
        "p50_ms": delay_ms(True, 50),
        "p99_ms": delay_ms(True, 99),
        "refused": len(results) - done,
        "refusal_p50_ms": delay_ms(False, 50),
    }
