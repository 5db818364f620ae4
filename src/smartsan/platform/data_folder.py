"""The folder of one society: its secrets, its default store, and who is running in it."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from smartsan.model.errors import InputError
from smartsan.platform.tokens import new_token


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._locks: list[FileLock] = []
        try:
            if not self.path.exists():
                self.path.mkdir(0o700, parents=True, exist_ok=True)
                self.write(".gitignore", "*\n")  # it is often made inside a checkout
            (self.path / "ready").mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"--data {path}: {error.strerror}") from None

    def secret(self) -> str:
        return self._read_or_create("secret", secrets.token_urlsafe(32))

    def admin_token(self) -> str:
        return self._read_or_create("admin-token", new_token())

    def store_url(self) -> str:
        file = self.path / "store.db"
        if not file.exists():
            file.touch(0o600)  # SQLite gives its other files the same permissions
        return "sqlite:///" + str(file).replace("%", "%25").replace("?", "%3F")

    def lock(self, name: str) -> None:
        """Held until this process ends, however it ends."""
        lock = FileLock(self.path / "ready" / f"{name}.lock", mode=0o600)
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            raise InputError(
                f"{self.path} is in use by a running society; stop it, or choose another --data"
            ) from None
        self._locks.append(lock)

    def write(self, name: str, text: str) -> None:
        write_privately(self.path / name, [text.encode()])

    def _read_or_create(self, name: str, text: str) -> str:
        """Hosts that start at once all get the same text."""
        file = self.path / name
        if not file.exists():
            with _draft(file, [text.encode()]) as draft, contextlib.suppress(FileExistsError):
                file.hardlink_to(draft)
        if len(found := file.read_text().strip()) < 20:
            raise InputError(f"{file} is too short to be safe; delete it to get a new one")
        return found


def write_privately(file: Path, chunks: Iterable[bytes]) -> None:
    """The file is readable by its owner only, and is replaced whole or not at all."""
    with _draft(file, chunks) as draft:
        draft.replace(file)


@contextlib.contextmanager
def _draft(file: Path, chunks: Iterable[bytes]) -> Iterator[Path]:
    handle, name = tempfile.mkstemp(dir=file.parent)
    try:
        with open(handle, "wb") as draft:
            draft.writelines(chunks)
            draft.flush()
            os.fsync(handle)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
