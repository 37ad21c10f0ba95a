"""Asks a victim about plain examples, outside any attack."""

from collections.abc import Mapping, Sequence
from typing import Any

from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.labels import NamedLabel
from textattack_probe.loading import load_victim
from textattack_probe.task_names import CLASSIFICATION
from textattack_probe.text.answers import Answers
from textattack_probe.victims.base import Victim, model_input
from textattack_probe.victims.classifier import CallableClassifier, Classifier, UnknownClasses

_TRIAL_ROWS = 5


def answer(victim: Victim, columns: Mapping[str, str]) -> int | str:
    """A class number, or a reader's answer."""
    (output,) = victim([model_input(columns)])
    return int(output.argmax()) if isinstance(victim, Classifier) else str(output.answer)


def grade(output: Any, truth: Any) -> tuple[float, float]:
    """The score and the exact match of an answer. For a classifier they are the same."""
    if isinstance(truth, int):
        return float(output == truth), float(output == truth)
    gold = Answers.parse(truth)
    return gold.f1(output), gold.exact_match(output)


def try_out(victim: Victim, examples: Sequence[Mapping[str, str]]) -> list[Any]:
    """The victim's outputs for the first few examples. One that fails on all of them is not worth a run."""
    outputs, failure = [], None
    for columns in examples[:_TRIAL_ROWS]:
        try:
            outputs.append(victim([model_input(columns)])[0])
        except UnknownClasses:
            raise
        except Exception as error:  # The user's function may raise anything.
            failure = error
    if failure and not outputs:
        raise ProbeError(f"The model fails on every example tried: {type(failure).__name__}: {first_line(failure)}")
    return outputs


def is_randomised(victim: Victim, examples: Sequence[Mapping[str, str]]) -> bool:
    first, second = try_out(victim, examples), try_out(victim, examples)
    if isinstance(victim, Classifier):
        return any(a.shape != b.shape or (a - b).abs().max() > 1e-4 for a, b in zip(first, second, strict=False))
    return any(
        a.answer != b.answer or abs(a.alternatives[0][1] - b.alternatives[0][1]) > 1e-4
        for a, b in zip(first, second, strict=False)
    )


def victim_for(model: str, dataset: ProbeDataset, labels: Sequence[str] | None) -> Victim:
    """The victim for a data set. A classifier always comes back with its classes named."""
    victim = load_victim(model, task=dataset.task, labels=labels)
    if dataset.task == CLASSIFICATION and isinstance(victim, CallableClassifier) and victim.labels is None:
        victim.labels = _classes_of_function(victim, dataset)
    return victim


def _classes_of_function(victim: CallableClassifier, dataset: ProbeDataset) -> list[str]:
    truths = [int(example.truth) for example in dataset.examples]
    try:
        rows = try_out(victim, [dataset.columns_of(example) for example in dataset.examples[:_TRIAL_ROWS]])
    except UnknownClasses:
        if dataset.label_names is None:
            raise
        return list(dataset.label_names)
    first = dataset.examples[0].truth
    if isinstance(first, NamedLabel) and not first.numbered:
        raise ProbeError(
            f"The model answers with numbers, and the data's labels are names: {', '.join(first.names[:20])}. "
            "List them in the model's class order with --labels."
        )
    width = max(len(row) for row in rows)
    if all(row.count_nonzero() == 1 for row in rows):  # It answers with a class, so we have not seen them all.
        width = max(width, max(truths) + 1)
    return dataset.label_names or [str(number) for number in range(width)]
