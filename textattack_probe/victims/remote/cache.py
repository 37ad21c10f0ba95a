"""The answers that a run has paid for, in its folder. They are kept by input, however the requests were batched."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from enum import StrEnum
from pathlib import Path

from textattack_probe.errors import ProbeError, RunBroke
from textattack_probe.utils.lanes import setting


class Occasion(StrEnum):
    """A second opinion is a request of its own, which a resumed run need not repeat either."""

    FIRST = "first"
    SECOND = "second"
    NOW = "now"  # never from the cache


OCCASION = ContextVar("occasion", default=Occasion.FIRST)


def afresh() -> AbstractContextManager[None]:
    return setting(OCCASION, Occasion.SECOND)


def uncached() -> AbstractContextManager[None]:
    return setting(OCCASION, Occasion.NOW)


class ReplyCache:
    """Maps digests to JSON. The file is made with the first answer, and nothing is kept without a `path`."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def get(self, key: bytes) -> object:
        with self._opened(create=False) as database:
            row = database and database.execute("SELECT answer FROM answers WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, answers: Mapping[bytes, object]) -> None:
        """An answer of None is forgotten."""
        with self._opened(create=True) as database:
            if database:
                rows = [(key, json.dumps(answer)) for key, answer in answers.items()]
                with database:
                    database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._path = self._connection = None

    @contextmanager
    def _opened(self, *, create: bool) -> Iterator[sqlite3.Connection | None]:
        with self._lock:
            try:
                if self._path and not self._connection and (create or self._path.exists()):
                    self._connection = _connect(self._path)
                yield self._connection
            except sqlite3.OperationalError as error:
                raise RunBroke(f"Cannot use {self._path}: {error}. Finished results are kept.") from error
            except sqlite3.DatabaseError as error:
                raise DamagedCache(f"{self._path} is damaged ({error}). Delete it: it only saves requests.") from error


class DamagedCache(ProbeError):
    """The file is not one of ours."""


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False)
    # Each answer reaches the operating system at once, which is enough to survive a kill.
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT) WITHOUT ROWID")
    return connection
