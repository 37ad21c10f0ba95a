"""Opens a command's model and data, and matches the one to the other."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from textattack_probe.datasets.load import read_data
from textattack_probe.datasets.rows import Rows
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import decided
from textattack_probe.engine import preflight
from textattack_probe.engine.inference import TRIAL_ROWS, try_out
from textattack_probe.engine.matching import in_model_terms
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.errors import ProbeError
from textattack_probe.loading import load_victim, name_of
from textattack_probe.models.functions import is_function_name
from textattack_probe.options import SAMPLE_SIZE, CheckOptions, EndpointOptions
from textattack_probe.runs.plan import Plan
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import CLASSIFICATION, QUESTION_ANSWERING
from textattack_probe.text.labels import LabelSet, NamedLabel, is_number, label_key
from textattack_probe.utils.declarations import declarations
from textattack_probe.utils.names import is_name, is_remote_name
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.forms import class_or_percentage
from textattack_probe.victims.functions import UnknownClasses
from textattack_probe.victims.opening import NeedsLabels
from textattack_probe.victims.probabilities import LIKELY_PERCENTAGES
from textattack_probe.victims.reader import Reader

_ROWS_TO_FIND_CLASSES = 500


@dataclass(frozen=True, slots=True)
class Inputs:
    """A classifier has its classes named and its decision applied, and the examples' labels are as it numbers them."""

    victim: Victim
    dataset: Rows
    model_name: str


def open_inputs(options: CheckOptions, on_loaded: Callable[[Victim], object] = lambda _: None) -> Inputs:
    """`on_loaded` is called with the victim before it is first asked."""
    data = _sample_for(options) if options.data is None else options.data
    dataset = read_data(data, options)
    victim = _load(options, dataset)
    on_loaded(victim)
    first = draw_sample(dataset.examples, min(options.n or SAMPLE_SIZE, preflight.ROWS), options.seed or 0)
    preflight.settle(victim, [example.model_input for example in first], options.max_seconds)
    if isinstance(victim, Reader):
        dataset = replace(dataset, task=next(one.name for one in TASKS.values() if one.reader_score == victim.score))
    if isinstance(victim, Classifier) and victim.labels is None:
        name_classes(victim, options.label_list or _classes_of(victim, dataset, options))
    victim = decided(victim, options.threshold, options.detect)
    if isinstance(victim, Classifier):
        try:
            dataset = in_model_terms(dataset, victim)
        except ProbeError as error:
            raise ProbeError(f"{dataset.title}: {error}") from None
    model_name = os.fspath(options.model) if is_name(options.model) else name_of(victim)
    return Inputs(victim, dataset, model_name)


def _load(options: CheckOptions, dataset: Rows) -> Victim:
    given = options.given(EndpointOptions)
    given |= {name: getattr(options, name) for name in ("multi_label", "no_answer", "answers")}
    try:
        return load_victim(options.model, task=dataset.task, labels=options.label_list, **given)
    except NeedsLabels:
        if all(is_number(name) for name in dataset.label_names or ()):
            raise
        return load_victim(options.model, task=dataset.task, labels=dataset.label_names, **given)


def open_as_planned(model: object, plan: Plan, classes: Sequence[str] | None) -> Victim:
    """Open a model under the options of a run."""
    task, decision = plan.task_rules, plan.decision
    given: Mapping[str, Any] = {
        "multi_label": decision.multi_label,
        "no_answer": decision.no_answer,
        "answers": plan.options.get("answers"),
        "score": task.reader_score,
        **{name: value for name, value in plan.options.items() if name in declarations(EndpointOptions)},
    }
    victim = load_victim(model, task=task.model_task, labels=classes, **given)
    layers_of(victim)[0].adopt(decision.answer_form)
    if isinstance(victim, Classifier) and classes:
        name_classes(victim, list(classes))
    return decided(victim, decision.thresholds, decision.detect)


def _sample_for(options: CheckOptions) -> str:
    """Return the name of the bundled data that suits the model. A function is taken for a classifier."""
    model, victim = options.model, None
    if is_remote_name(model) or not (isinstance(model, str) and is_function_name(model)):
        with suppress(NeedsLabels):
            victim = load_victim(model, **options.given(EndpointOptions))
    return TASKS[QUESTION_ANSWERING if isinstance(victim, Reader) else CLASSIFICATION].sample_data


def name_classes(victim: Classifier, labels: list[str]) -> None:
    core, layers = layers_of(victim)
    for part in (core, *layers):
        if isinstance(part, Classifier) and part.labels is None:
            part.labels = labels


def _classes_of(victim: Classifier, dataset: Rows, options: CheckOptions) -> list[str]:
    texts = [dataset.columns_of(example) for example in islice(dataset.examples, _ROWS_TO_FIND_CLASSES)]
    try:
        rows = list(try_out(victim, texts[:TRIAL_ROWS], options.max_seconds).values())
    except UnknownClasses as error:
        has_lists = any(isinstance(truth, LabelSet) for truth in dataset.truths)
        if len(error.names) > 1 and (victim.multi_label or has_lists or not dataset.labelled):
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
    if max(widths) == 2 and column and not column.isdigit() and label_key(column) == label_key(options.detect):
        return [f"not {column}", column]
    if all(row.count_nonzero() == 1 for row in rows):  # It answers with a class, so we have not seen them all.
        known = set(map(int, dataset.truths)) if dataset.labelled else {0, 1}
        strays = [number for row in rows if (number := int(row.argmax())) > max(known)]
        may_be_scores = 2 * len(strays) > len(rows) and max(strays) in LIKELY_PERCENTAGES
        if may_be_scores and max(known) <= 1 and (dataset.labelled or options.threshold):
            raise class_or_percentage(max(strays))
        if dataset.labelled:
            widths += [int(truth) + 1 for truth in dataset.truths]
        else:
            widths += map(len, try_out(victim, texts, options.max_seconds).values())
    return dataset.label_names or [str(number) for number in range(max(widths))]


def _numbers_for_names(label: NamedLabel) -> ProbeError:
    stray = next(name for name in label.names if not name.isdigit())
    return ProbeError(
        f"The model answers with numbers from 0, and the data's labels are {', '.join(label.names[:20])} ({stray} is "
        f"first in {label.places.get(stray)}). Mend such rows, or list the labels in the model's order with --labels."
    )


def _in_order_of_columns(truth: object, width: int) -> list[str]:
    if isinstance(truth, LabelSet) and truth.by_column and len(truth.names) == width:
        return list(truth.names)
    return [str(number) for number in range(width)]
