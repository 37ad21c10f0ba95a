"""Opens a request's model and data, and matches the one to the other."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from textattack_probe.datasets.load import read_rows
from textattack_probe.datasets.rows import Rows
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import decided
from textattack_probe.engine.inference import TRIAL_ROWS, try_out
from textattack_probe.engine.matching import in_model_terms
from textattack_probe.engine.request import Request
from textattack_probe.errors import ProbeError
from textattack_probe.loading import load_victim, name_of
from textattack_probe.model_options import is_remote_name
from textattack_probe.models.functions import is_function_name
from textattack_probe.runs.records import Plan
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import CLASSIFICATION, QUESTION_ANSWERING
from textattack_probe.text.labels import LabelSet, NamedLabel, is_number, label_key
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.functions import UnknownClasses
from textattack_probe.victims.opening import NeedsLabels
from textattack_probe.victims.reader import Reader

_ROWS_TO_FIND_CLASSES = 500


@dataclass(frozen=True, slots=True)
class Inputs:
    """A classifier has its classes named and its decision applied, and the examples' labels are as it numbers them."""

    victim: Victim
    dataset: Rows
    model_name: str
    data_name: str


def is_name(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def open_inputs(request: Request, on_loaded: Callable[[Victim], object] = lambda _: None) -> Inputs:
    data = _sample_for(request) if request.data is None else request.data
    dataset = read_rows(data, **request.data_options)
    data_name = dataset.name or f"a {type(data).__name__}"
    labels = request.data_options.get("labels")
    victim = _load(request, dataset)
    on_loaded(victim)
    if isinstance(victim, Reader):
        dataset = replace(dataset, task=next(one.name for one in TASKS.values() if one.reader_score == victim.score))
    if isinstance(victim, Classifier) and victim.labels is None:
        name_classes(victim, list(labels or _classes_of(victim, dataset, request)))
    victim = decided(victim, request.threshold, request.detect)
    if isinstance(victim, Classifier):
        try:
            dataset = in_model_terms(dataset, victim)
        except ProbeError as error:
            raise ProbeError(f"{data_name}: {error}") from None
    model_name = os.fspath(request.model) if is_name(request.model) else name_of(victim)
    return Inputs(victim, dataset, model_name, data_name)


def _load(request: Request, dataset: Rows) -> Victim:
    options = {"multi_label": request.multi_label, "no_answer": request.no_answer, **request.model_options}
    try:
        return load_victim(request.model, task=dataset.task, labels=request.data_options.get("labels"), **options)
    except NeedsLabels:
        if all(is_number(name) for name in dataset.label_names or ()):
            raise
        return load_victim(request.model, task=dataset.task, labels=dataset.label_names, **options)


def open_as_planned(model: Any, plan: Plan, classes: Sequence[str] | None) -> Victim:
    """A model under the options of a run."""
    options: dict[str, Any] = {"multi_label": plan.multi_label, "no_answer": plan.no_answer}
    options |= {"score": plan.kind.reader_score, **plan.model_options}
    victim = load_victim(model, task=plan.kind.model_task, labels=classes, **options)
    if isinstance(victim, Classifier) and classes:
        name_classes(victim, list(classes))
    return decided(victim, plan.thresholds, plan.detect)


def _sample_for(request: Request) -> str:
    """A function is taken for a classifier."""
    model, victim = request.model, None
    if is_remote_name(model) or not (isinstance(model, str) and is_function_name(model)):
        with suppress(NeedsLabels):
            victim = load_victim(model, **request.model_options)
    return TASKS[QUESTION_ANSWERING if isinstance(victim, Reader) else CLASSIFICATION].sample_data


def name_classes(victim: Classifier, labels: list[str]) -> None:
    core, layers = layers_of(victim)
    for part in (core, *layers):
        if isinstance(part, Classifier) and part.labels is None:
            part.labels = labels


def _classes_of(victim: Classifier, dataset: Rows, request: Request) -> list[str]:
    texts = [dataset.columns_of(example) for example in islice(dataset.examples, _ROWS_TO_FIND_CLASSES)]
    try:
        rows = list(try_out(victim, texts[:TRIAL_ROWS], request.max_seconds).values())
    except UnknownClasses as error:
        if len(error.names) > 1 and (victim.multi_label or not dataset.labelled):
            return list(error.names)
        if dataset.label_names is None:
            raise
        return list(dataset.label_names)
    first = dataset.truths[0] if dataset.truths else None
    if rows and isinstance(first, NamedLabel) and not first.numbered:
        raise _numbers_for_names(first)
    if victim.multi_label or isinstance(first, LabelSet):
        return _in_order_of_columns(first, len(rows[0]) if rows else 0)
    widths = [2, *map(len, rows)]
    # A function with one score has no name for it, and the data's column of yes and no has.
    column = first.column if isinstance(first, NamedLabel) and first.is_yes is not None else ""
    if max(widths) == 2 and column and not column.isdigit() and label_key(column) == label_key(request.detect):
        return [f"not {column}", column]
    if all(row.count_nonzero() == 1 for row in rows):  # It answers with a class, so we have not seen them all.
        if dataset.labelled:
            widths += [int(truth) + 1 for truth in dataset.truths]
        else:
            widths += map(len, try_out(victim, texts, request.max_seconds).values())
    return dataset.label_names or [str(number) for number in range(max(widths))]


def _numbers_for_names(label: NamedLabel) -> ProbeError:
    stray = next(name for name in label.names if not name.isdigit())
    return ProbeError(
        f"The model answers with numbers from 0, and the data's labels are {', '.join(label.names[:20])} ({stray} is "
        f"first in {label.places.get(stray)}). Mend such rows, or list the labels in the model's order with --labels."
    )


def _in_order_of_columns(truth: Any, width: int) -> list[str]:
    by_column = isinstance(truth, LabelSet) and truth.by_column and len(truth.names) == width
    return list(truth.names) if by_column else [str(number) for number in range(width)]
