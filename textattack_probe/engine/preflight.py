"""Checks, before any attack and for a few dozen queries, that attacking the model would mean anything."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from textattack_probe.datasets.rows import Example, Rows, stored_truth
from textattack_probe.defenses.base import layers_of
from textattack_probe.engine.budget import hard_limit
from textattack_probe.engine.inference import ask_each, tolerance_of
from textattack_probe.task_victims import victims_of
from textattack_probe.tasks import TASKS
from textattack_probe.text.spans import Columns
from textattack_probe.utils.timeouts import TimedOut, call_within
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.signatures import RawOutput, agree, signature_of

ROWS = 16
_UNRELATED = "The kettle is beside the window."
_IGNORES_ITS_TEXT = (
    "The model probably does not get the text, since every sampled text and an unrelated one get the very same "
    "scores. See that it reads what it is given."
)
# Fewer rows than this show nothing about a model, and this chance of a false doubt is accepted.
_LEAST_ROWS, _LEVEL = 5, 0.05


def settle(victim: Victim, inputs: Sequence[ModelInput], max_seconds: float) -> None:
    """Have the model's answers' form settled, and its batches and its own `predict` compared with our reading."""
    with suppress(TimedOut):  # A model that hangs leaves its examples undecided.
        call_within(hard_limit(max_seconds), lambda: layers_of(victim)[0].settle(inputs[:ROWS]))


def ignored_columns(
    victim: Victim, texts: Sequence[Columns], attacked: Collection[str], max_seconds: float
) -> list[str]:
    """Return the attacked ones of an example's several texts whose replacement never changes the model's output."""

    def is_ignored_in(place: int, column: str) -> bool:
        others = dict.fromkeys([_UNRELATED, texts[place - 1][column]])
        copies = [texts[place], *({**texts[place], column: other} for other in others)]
        outputs = ask_each(victim, copies, max_seconds)
        return len(outputs) == len(copies) and _are_alike(list(outputs.values()), victim)

    columns = [column for column in texts[0] if column in attacked and len(texts[0]) > 1]
    if len(texts) < _LEAST_ROWS:  # Only taking away a reader's passage must change its answer on any one row.
        columns = [column for column in columns if column == "context" and not isinstance(victim, Classifier)]
    return [column for column in columns if all(is_ignored_in(place, column) for place in range(len(texts)))]


def about_ignored(column: str) -> str:
    return (
        f"The model's answer does not depend on the {column}: putting an unrelated text in its place, which removes "
        "the answer, changes nothing either. So no attack on it is evidence. See that the model reads what it is "
        "given, and does not look up its own. For a classifier that is meant to read one text, give --text-column."
    )


def find_doubt(victim: Victim, rows: Rows, sample: Sequence[Example], max_seconds: float) -> str | None:
    """Say why the model can get no verdict, the likely cause first. A few rows raise a doubt, and all confirm it."""
    by_truth = defaultdict(list)
    for example in sample:
        by_truth[repr(stored_truth(example))].append(example)
    in_turn = [one for one in chain.from_iterable(zip_longest(*by_truth.values())) if one is not None]
    texts = [rows.columns_of(example) for example in in_turn]
    outputs = ask_each(victim, texts[:ROWS], max_seconds)
    if not _doubt(victim, rows, in_turn, outputs, level=0.5):
        return None
    outputs |= {ROWS + place: output for place, output in ask_each(victim, texts[ROWS:], max_seconds).items()}
    doubt = _doubt(victim, rows, in_turn, outputs, level=_LEVEL)
    if doubt == _IGNORES_ITS_TEXT:  # Texts of one class may well get one output, so another text must get it too.
        unrelated = ask_each(victim, [dict.fromkeys(texts[0], _UNRELATED)], max_seconds)
        return doubt if unrelated and _are_alike([*outputs.values(), unrelated[0]], victim) else None
    return doubt


def _doubt(
    victim: Victim, rows: Rows, examples: Sequence[Example], outputs: Mapping[int, RawOutput], level: float
) -> str | None:
    if (count := len(outputs)) < _LEAST_ROWS:
        return None
    task = TASKS[rows.task]
    answers = [(examples[place], task.predict(output)) for place, output in outputs.items()]
    if doubt := victims_of(rows.task).doubt(victim, rows, answers, level):
        return doubt
    several_truths = len({repr(stored_truth(example)) for example, _ in answers}) > 1
    if several_truths and len({repr(answer) for _, answer in answers}) == 1:
        return (
            f"The model's answers are probably misread, or it does not get the text, since {count} texts with "
            "different labels all get the same answer. See to --labels, --threshold, --answers and --text-column."
        )
    return _IGNORES_ITS_TEXT if _are_alike(list(outputs.values()), victim) else None


def _are_alike(outputs: Sequence[RawOutput], victim: Victim) -> bool:
    first, *others = map(signature_of, outputs)
    return all(agree(first, other, tolerance_of(victim)) for other in others)
