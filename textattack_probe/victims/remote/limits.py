"""How fast and how many requests may go out. All of a client's threads share one of these."""

import math
import threading
import time

from textattack_probe.errors import OutOfRequests

_SECONDS_A_NAP = 0.2


class Limits:
    """`rate` is in requests a second. Once `stopped` is set, no request goes out and each raises it."""

    def __init__(self, rate: float | None, most: int | None = None) -> None:
        self.rate, self.most = rate, most
        self.sent = 0
        self.stopped: Exception | None = None
        self._next = -math.inf
        self._lock = threading.Lock()

    def take_turn(self) -> None:
        """Wait until one more request may go out, and count it."""
        while True:
            with self._lock:
                self.check()
                if (delay := self._next - time.monotonic()) <= 0:
                    self._next = time.monotonic() + (1 / self.rate if self.rate else 0)
                    self.sent += 1
                    return
            time.sleep(min(delay, _SECONDS_A_NAP))

    def check(self) -> None:
        if self.stopped:
            raise self.stopped.with_traceback(None)
        if self.most is not None and self.sent >= self.most:
            raise OutOfRequests(f"All {self.most} of --max-requests are spent.")

    def hold_all(self, seconds: float) -> None:
        """A server that asks for a pause means every request, and not only the one that it turned away."""
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)
