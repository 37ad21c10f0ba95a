"""A source's examples, which need not be in memory. Nothing here waits for TextAttack's import."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from textattack_probe.datasets.columns import ID, named
from textattack_probe.datasets.table import Record, Table, is_blank, stored_like
from textattack_probe.text.labels import LabelSet
from textattack_probe.text.truth import Truth
from textattack_probe.utils.streams import counting


@dataclass(frozen=True, slots=True)
class Example:
    """One row. It unpacks as TextAttack expects: `example[0]` is the texts and `example[1]` the ground truth."""

    id: str
    texts: tuple[str, ...]
    truth: Any  # a class number, a `LabelSet`, a `Truth`, or None for an unlabelled example
    title: str = ""

    def __getitem__(self, index: int) -> object:
        return (self.texts, self.truth)[index]

    @property
    def model_input(self) -> str | tuple[str, ...]:
        return self.texts[0] if len(self.texts) == 1 else self.texts


@dataclass(frozen=True, slots=True)
class Rows:
    """`examples` is a list or a `Stream`. `notices` say what was assumed about them."""

    examples: Iterable[Example]
    size: int
    input_columns: list[str]
    task: str
    labelled: bool
    label_names: list[str] | None = None
    truths: Sequence[Any] = ()  # a classifier's, each once
    notices: Sequence[str] = ()
    name: str | None = None  # as a command would give it
    beside: object = None  # what a task's data holds beside its examples, such as a corpus

    @property
    def title(self) -> str:
        """What a message calls them."""
        return self.name or "the rows given"

    def columns_of(self, example: Example) -> dict[str, str]:
        return dict(zip(self.input_columns, example.texts, strict=True))


def stored_truth(example: Example) -> Any:
    """Return the ground truth as JSON holds it."""
    truth = example.truth
    if isinstance(truth, LabelSet):
        return truth.members
    return truth.as_dict() if isinstance(truth, Truth) else None if truth is None else int(truth)


def make_examples(table: Table, make: Callable[[str, Record], Example]) -> Iterable[Example]:
    """Make an example of each record and its id. The source's own ids serve if all differ, or else numbers from 0."""
    column = next((name for name in named(table.columns, ID) if _holds_ids(table, name)), None)

    def every() -> Iterator[Example]:
        for number, record in enumerate(table.records):
            yield make(str(record.cells[column]).strip() if column else str(number), record)

    examples = stored_like(table.records, every)
    deque(examples, maxlen=0)  # A stream's bad row is refused now, and not in the middle of a run.
    return examples


def _holds_ids(table: Table, column: str) -> bool:
    with counting() as count:
        ids = (record.cells.get(column) for record in table.records)
        return all(not is_blank(one) and count(str(one).strip()) == 1 for one in ids)
