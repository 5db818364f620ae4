"""The faults. Each is a context: it strikes on entry, and what it broke is put back on exit."""

import signal
from contextlib import contextmanager


@contextmanager
def killed(*processes):
    for process in processes:
        process.signal(signal.SIGKILL)
    for process in processes:
        process.kill()
    yield
    for process in processes:
        process.start()


@contextmanager
def frozen(process):
    process.signal(signal.SIGSTOP)
    yield
    process.signal(signal.SIGCONT)


@contextmanager
def cut(proxy):
    proxy.cut()
    yield
    proxy.mend()


@contextmanager
def silenced(proxy):
    proxy.silence()
    yield
    proxy.mend()


def link_faults(server, proxy):
    """The faults that any XMPP client can meet, by name."""
    return {
        "kill xmpp": lambda: killed(server),
        "freeze xmpp": lambda: frozen(server),
        "cut connection": lambda: cut(proxy),
        "silent connection": lambda: silenced(proxy),
    }
