"""Real servers for tests and benchmarks, on free loopback ports and in temporary folders."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

PLATFORM = Path(__file__).parent.parent / "platform"
LOOPBACK = "127.0.0.1"

_claims = []


def free_port():
    """A TCP port that stays ours even while the server on it is down.

    It lies below the range of outgoing connections, and the UDP port of the same number is held
    as a claim against other test processes.
    """
    for port in random.SystemRandom().sample(range(15000, 32000), 200):
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind((LOOPBACK, port))
            socket.create_server((LOOPBACK, port)).close()
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return port
    raise RuntimeError("found no free port")


def wait_until(condition, what, timeout=120.0, pause=0.05):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
    return value


class Process:
    """A child process that can be killed, frozen and started again, with its own children."""

    def __init__(self, command, log, stop_signal=signal.SIGTERM, **options):
        self.command = [str(word) for word in command]
        self.log = Path(log)
        self.stop_signal = stop_signal
        self.options = options
        self.child = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def running(self):
        return self.child is not None and self.child.poll() is None

    def start(self):
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )

    def signal(self, number):
        if not self.running:
            return []
        parent = psutil.Process(self.child.pid)
        family = [parent, *parent.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)
        return family

    def kill(self):
        family = self.signal(signal.SIGKILL)
        if family:
            self.child.wait()
            wait_until(lambda: all(map(_gone, family)), f"{self.command[0]} to die")

    def stop(self):
        if self.running:
            self.signal(signal.SIGCONT)
            self.child.send_signal(self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(10)
            self.kill()


def _gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Server(Process):
    """A process whose `start` returns once it answers on its port."""

    def __init__(self, command, log, port, **options):
        super().__init__(command, log, **options)
        self.port = port
        self.address = f"{LOOPBACK}:{port}"

    def start(self):
        super().start()
        wait_until(lambda: not self.running or self.answers(), f"{self.command[0]} to answer")
        if not self.running:
            raise RuntimeError(f"{self.command[0]} exited:\n{self.log.read_text()[-2000:]}")

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0


class Prosody(Server):
    def __init__(self, folder, domain):
        port = free_port()
        self.domain = domain
        self.ca = folder / "xmpp.crt"
        _run([PLATFORM / "make-certificate", domain, folder / "xmpp.key", self.ca])
        settings = folder / "prosody.cfg.lua"
        project = (PLATFORM / "prosody" / "prosody.cfg.lua").read_text()
        settings.write_text(f"run_as_root = true\n{project}")
        environment = {
            "SMARTSAN_XMPP_DOMAIN": domain,
            "XMPP_BIND": LOOPBACK,
            "XMPP_PORT": str(port),
            "XMPP_STATE": str(folder),
            "XMPP_CERTIFICATE": str(self.ca),
        }
        command = ["prosody", "-F", "--config", settings]
        super().__init__(command, folder / "log", port, env=os.environ | environment)


class Postgres(Server):
    def __init__(self, folder):
        port = free_port()
        self.url = f"postgresql+psycopg://smartsan@{LOOPBACK}:{port}/postgres"
        # Debian keeps the server's programs off the PATH.
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs = Path(initdb).resolve().parent
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        setup = ["-U", "smartsan", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        _run([initdb, "-D", "data", *setup], **options)
        command = [self.programs / "postgres", "-D", "data", "-h", LOOPBACK, "-p", port, "-k", ""]
        super().__init__(command, folder / "log", port, stop_signal=signal.SIGINT, **options)

    def answers(self):
        probe = [self.programs / "pg_isready", "-q", "-h", LOOPBACK, "-p", str(self.port)]
        return subprocess.run([*probe, "-U", "smartsan", "-d", "postgres"]).returncode == 0


def _run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr}")


@contextmanager
def prosody(domain="localhost"):
    """Prosody with the project's settings. It has `address`, `port`, `domain` and `ca`."""
    with (
        tempfile.TemporaryDirectory(prefix="prosody-") as folder,
        Prosody(Path(folder), domain) as server,
    ):
        yield server


@contextmanager
def postgres():
    """PostgreSQL with an empty database at `url`."""
    with (
        tempfile.TemporaryDirectory(prefix="postgres-") as folder,
        Postgres(Path(folder)) as server,
    ):
        yield server
