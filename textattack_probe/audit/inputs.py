"""Opens a request's model and data, and matches the one to the other."""

import os
from dataclasses import dataclass, replace
from typing import Any

from textattack_probe.audit.inference import TRIAL_ROWS, try_out
from textattack_probe.audit.request import Request
from textattack_probe.datasets.examples import Example, ProbeDataset
from textattack_probe.datasets.load import read_dataset
from textattack_probe.defenses.base import layers_of
from textattack_probe.errors import ProbeError
from textattack_probe.labels import NamedLabel
from textattack_probe.loading import is_function_name, load_victim, name_of
from textattack_probe.tasks import TASKS
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier, UnknownClasses

_ROWS_TO_FIND_CLASSES = 500


@dataclass(frozen=True, slots=True)
class Inputs:
    """A classifier has its classes named, and the examples' labels are as it numbers them."""

    victim: Victim
    dataset: ProbeDataset
    model_name: str
    data_name: str


def is_name(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def open_inputs(request: Request) -> Inputs:
    data = _sample_for(request.model) if request.data is None else request.data
    data_name = os.fspath(data) if is_name(data) else f"a {type(data).__name__}"
    dataset = read_dataset(data, **request.data_options)
    victim = load_victim(request.model, task=dataset.task, labels=request.data_options.get("labels"))
    if isinstance(victim, Classifier):
        if victim.labels is None:
            name_classes(victim, _classes_of(victim, dataset, request))
        dataset = _in_model_classes(dataset, victim.labels or [], data_name)
    model_name = os.fspath(request.model) if is_name(request.model) else name_of(victim)
    return Inputs(victim, dataset, model_name, data_name)


def _sample_for(model: Any) -> str:
    """A function is taken for a classifier."""
    victim = None if isinstance(model, str) and is_function_name(model) else load_victim(model)
    return next(task for task in TASKS.values() if victim is None or task.is_victim(victim)).sample_data


def name_classes(victim: Classifier, labels: list[str]) -> None:
    core, layers = layers_of(victim)
    for part in (core, *layers):
        if isinstance(part, Classifier) and part.labels is None:
            part.labels = labels


def _classes_of(victim: Classifier, dataset: ProbeDataset, request: Request) -> list[str]:
    if labels := request.data_options.get("labels"):
        return list(labels)
    texts = [dataset.columns_of(example) for example in dataset.examples[:_ROWS_TO_FIND_CLASSES]]
    try:
        rows = list(try_out(victim, texts[:TRIAL_ROWS], request.max_seconds).values())
    except UnknownClasses:
        if dataset.label_names is None:
            raise
        return list(dataset.label_names)
    first = dataset.examples[0].truth
    if rows and isinstance(first, NamedLabel) and not first.numbered:
        raise ProbeError(
            f"The model answers with numbers, and the data's labels are names: {', '.join(first.names[:20])}. "
            "List them in the model's class order with --labels."
        )
    widths = [2, *map(len, rows)]
    if all(row.count_nonzero() == 1 for row in rows):  # It answers with a class, so we have not seen them all.
        if dataset.labelled:
            widths += [int(example.truth) + 1 for example in dataset.examples]
        else:
            widths += map(len, try_out(victim, texts, request.max_seconds).values())
    return dataset.label_names or [str(number) for number in range(max(widths))]


def _in_model_classes(dataset: ProbeDataset, classes: list[str], data_name: str) -> ProbeDataset:
    truths = {example.truth for example in dataset.examples}
    try:
        matched = {truth: truth.class_in(classes) if isinstance(truth, NamedLabel) else truth for truth in truths}
    except ProbeError as error:
        raise ProbeError(f"{data_name}: {error}") from None
    examples: list[Example] = [replace(example, truth=matched[example.truth]) for example in dataset.examples]
    return ProbeDataset(examples, dataset.input_columns, dataset.task, classes)
