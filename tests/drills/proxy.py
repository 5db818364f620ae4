"""A loopback TCP proxy whose connections can be cut, with a word or without one."""

import asyncio
import threading
from contextlib import suppress

from servers import LOOPBACK, free_port


class Proxy:
    def __init__(self, target_port):
        self.target_port = target_port
        self.port = free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        self._open = True
        self._live = set()
        self._silenced = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._server = self._call(asyncio.start_server(self._serve, LOOPBACK, self.port))
        return self

    def __exit__(self, *_):
        self._call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        """Closes every connection, and each new one until `mend`."""
        self._call(self._cut())

    def silence(self):
        """Every present connection loses all its bytes for good, and neither end is told.

        That is what a router does when it restarts. New connections are closed until `mend`.
        """
        self._call(self._silence())

    def mend(self):
        self._open = True

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _cut(self):
        self._open = False
        for end in self._live:
            end.transport.abort()

    async def _silence(self):
        self._open = False
        self._silenced |= self._live
        self._live = set()

    async def _close(self):
        self._server.close()
        self._live |= self._silenced
        await self._cut()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    async def _serve(self, from_client, to_client):
        try:
            from_server, to_server = await asyncio.open_connection(LOOPBACK, self.target_port)
        except OSError:
            to_client.close()
            return
        ends = {to_client, to_server}
        if self._open:
            self._live |= ends
            await asyncio.gather(
                self._carry(from_client, to_server), self._carry(from_server, to_client)
            )
            self._live -= ends
        for end in ends:
            end.close()

    async def _carry(self, source, sink):
        with suppress(OSError):
            while data := await source.read(65536):
                if sink not in self._silenced:
                    sink.write(data)
                    await sink.drain()
        if sink not in self._silenced:
            sink.close()
