"""`window.json`: what padding beyond a model's window did."""

from dataclasses import dataclass

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.runs.records import CHECK_FORMAT, WINDOW
from textattack_probe.runs.store import Run
from textattack_probe.utils.files import read_versioned
from textattack_probe.utils.records import KeyedRecord


@dataclass(frozen=True, slots=True)
class Window(KeyedRecord):
    """`side` is where `words` of padding leave a text without any effect, and None if they do so on neither side.

    `escaped` of the `tried` texts, all answered rightly without it, then got another answer.
    """

    words: int
    side: str | None
    escaped: int
    tried: int
    error: str | None = None


def stored_window(run: Run) -> Window | None:
    if not (path := run.folder / WINDOW).exists():
        return None
    fields = read_versioned(path, CHECK_FORMAT)
    try:
        return Window(**{name: value for name, value in fields.items() if name != "format_version"})
    except TypeError as error:
        raise ProbeError(f"{path} is damaged ({first_line(error)}). Delete it, and run the check again.") from error
