"""Tables for the terminal. Users' text is never read as Rich markup, and cannot send control codes."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from textattack_probe.runtime.invisible import revealed


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", revealed(text))


def _text_for(console: Console, text: str) -> Text:
    """What the output's encoding lacks is escaped, as Cyrillic is when Windows redirects it to a file."""
    return Text(printable(text).encode(console.encoding, "backslashreplace").decode(console.encoding))


def say(text: str, *, error: bool = False) -> None:
    """One line that is never wrapped, so that a path in it can be copied."""
    console = Console(stderr=error, soft_wrap=True)
    console.print(_text_for(console, text))


def warn(text: str) -> None:
    say(f"Warning: {text}", error=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    console = Console()
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, name in enumerate(header):
        table.add_column(_text_for(console, name), justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_text_for(console, cell) for cell in row))
    say(title)
    console.width = console.width if console.is_terminal else 400  # A log has no width to fold at.
    console.print(table)
