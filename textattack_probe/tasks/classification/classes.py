"""Finds the names of a classifier's classes, where it has none of its own."""

from itertools import islice

from textattack_probe.datasets.rows import Rows
from textattack_probe.defenses.base import layers_of
from textattack_probe.engine.inference import TRIAL_ROWS, try_out
from textattack_probe.errors import ProbeError
from textattack_probe.options import CheckOptions
from textattack_probe.text.labels import LabelSet, NamedLabel, label_key
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.forms import class_or_percentage
from textattack_probe.victims.functions import UnknownClasses
from textattack_probe.victims.probabilities import LIKELY_PERCENTAGES

_ROWS_TO_FIND_CLASSES = 500


def name_classes(victim: Classifier, labels: list[str]) -> None:
    core, layers = layers_of(victim)
    for part in (core, *layers):
        if isinstance(part, Classifier) and part.labels is None:
            part.labels = labels


def find_classes(victim: Classifier, dataset: Rows, options: CheckOptions) -> list[str]:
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
