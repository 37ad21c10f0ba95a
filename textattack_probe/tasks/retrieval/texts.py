"""A list of texts that does not have to fit into memory."""

import weakref
from array import array
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import Self

_BYTES_IN_MEMORY = 2**22


class Texts:
    """Many lie in a temporary file, since passages can take more room than their vectors and a search reads few."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts, self._lock = array("q", [0]), Lock()
        for text in texts:
            self.append(text)

    def __reduce__(self) -> tuple[type[Self], tuple[list[str]]]:
        return type(self), (list(self),)

    def append(self, text: str) -> None:
        with self._lock:
            self._file.seek(self._starts[-1])
            self._starts.append(self._starts[-1] + self._file.write(text.encode()))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, place: int) -> str:
        start, end = self._starts[place : place + 2]
        with self._lock:
            self._file.seek(start)
            return self._file.read(end - start).decode()

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))
