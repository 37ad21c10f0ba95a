"""Going over more rows than memory holds."""

import sqlite3
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Stream(Generic[Item]):
    """Items that are made anew for each pass over them."""

    def __init__(self, make: Callable[[], Iterable[Item]]) -> None:
        self._make = make

    def __iter__(self) -> Iterator[Item]:
        return iter(self._make())


@contextmanager
def counting() -> Iterator[Callable[[Hashable], int]]:
    """A function that says how often it has been given a value, this time included. The counts spill to disk."""
    with closing(sqlite3.connect("")) as database:
        database.execute("PRAGMA cache_size = -32000")
        database.execute("CREATE TABLE counts (key INTEGER PRIMARY KEY, times INTEGER)")

        def count(value: Hashable) -> int:
            key = (hash(value),)
            if database.execute("INSERT OR IGNORE INTO counts VALUES (?, 1)", key).rowcount:
                return 1
            database.execute("UPDATE counts SET times = times + 1 WHERE key = ?", key)
            return int(database.execute("SELECT times FROM counts WHERE key = ?", key).fetchone()[0])

        yield count
