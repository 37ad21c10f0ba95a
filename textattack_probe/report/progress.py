"""Progress with the time left: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

_SECONDS_A_LINE = 20


@contextmanager
def progress(done: int, total: int) -> Iterator[Callable[[], None]]:
    """A function to call after each result."""
    console = Console(stderr=True)
    columns = ("Attacking", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    with Progress(
        *columns, console=console, disable=not console.is_terminal, speed_estimate_period=600, refresh_per_second=1
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        started, printed, count = time.monotonic(), -float("inf"), 0

        def advance() -> None:
            nonlocal printed, count
            count += 1
            if console.is_terminal:
                bar.advance(task)
            elif (now := time.monotonic()) - printed > _SECONDS_A_LINE:
                printed = now
                left = timedelta(seconds=round((now - started) / count * (total - done - count)))
                console.print(f"Attacking: {done + count}/{total}, {left} left", highlight=False)

        yield advance
