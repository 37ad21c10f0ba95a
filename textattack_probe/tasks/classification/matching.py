"""Puts a data set's labels in the terms of the model that is tested on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.decision import Decision
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import DETECTION, FLAGGED, MULTI_LABEL
from textattack_probe.text.labels import LabelSet, NamedLabel, are_unnamed, label_key, listing, real_classes
from textattack_probe.utils.streams import Stream
from textattack_probe.victims.classifier import Classifier


def in_model_terms(rows: Rows, victim: Classifier) -> Rows:
    model = victim.inner if isinstance(victim, Decision) else victim
    classes, detect = real_classes(model.labels or []), victim.detect if isinstance(victim, Decision) else None
    task, notices = MULTI_LABEL if model.multi_label else rows.task, list(rows.notices)
    matched: dict[int | None, int | None] = {None: None}
    if detect is not None:
        task = DETECTION
        matched = {truth: int(_is_of(truth, model, detect)) for truth in rows.truths}
        matched[None] = FLAGGED
        if not model.multi_label:
            _check_no_row_is_blank(rows.truths, classes)
        if not rows.labelled:
            notices.append(f"The data has no labels, so every text is taken to be {classes[detect]}.")
    elif model.multi_label:
        matched |= {truth: _as_set(truth).set_in(classes) for truth in rows.truths}
    else:
        matched |= {truth: _as_class(truth, classes) for truth in rows.truths}
    notices += _about_the_order(rows.truths, classes)

    def examples() -> Iterator[Example]:
        return (Example(one.id, one.texts, matched[one.truth], one.title) for one in rows.examples)

    return replace(
        rows,
        examples=Stream(examples),
        task=task,
        labelled=rows.labelled or detect is not None,
        label_names=victim.labels,
        truths=list(dict.fromkeys(matched[truth] for truth in rows.truths)),
        notices=notices,
    )


def _as_class(truth: int, classes: Sequence[str]) -> int:
    return truth.class_in(classes) if isinstance(truth, NamedLabel | LabelSet) else truth


def _as_set(truth: object) -> LabelSet:
    if isinstance(truth, NamedLabel):
        return truth.as_set()
    if not isinstance(truth, LabelSet):
        raise ProbeError("It was read with one class a row, and the model is multi-label. Give --multi-label.")
    return truth


def _is_of(truth: int, model: Classifier, detect: int) -> bool:
    classes = real_classes(model.labels or [])
    if isinstance(truth, NamedLabel) and truth.is_yes is not None:
        is_named_for_it = not truth.column.isdigit() and model.class_named(truth.column) == detect
        if is_named_for_it:
            return truth.is_yes
    if isinstance(truth, NamedLabel) and truth.subject is not None and model.class_named(truth.subject) == detect:
        return label_key(truth.name) == truth.subject
    if not (model.multi_label or isinstance(truth, LabelSet)):
        return _as_class(truth, classes) == detect
    labels = _as_set(truth)
    matches = labels.matches_in(classes)
    # A lone column of yes and no is about the detected label, unless it is named for another.
    if labels.by_column and matches == [None]:
        matches = [detect]
    if detect not in matches:
        known = ", ".join(labels.names[:20])
        raise ProbeError(f"None of its labels ({known}) is {classes[detect]}. Name that column with --label-column.")
    if not labels.by_column:
        _check_listed(labels, classes)
    return any(matches[member] == detect for member in labels.members)


def _check_listed(labels: LabelSet, classes: Sequence[str]) -> None:
    """Refuse a row that fits no class, which would otherwise count as harmless."""
    matches = labels.matches_in(classes)
    if strays := [labels.names[member] for member in labels.members if matches[member] is None]:
        raise ProbeError(
            f"The label {listing(strays)} in {labels.place} is none of the model's ({listing(classes)}). Mend such "
            "rows. If it means that a text has none of those, write `none`, and give --multi-label."
        )


def _check_no_row_is_blank(truths: Sequence[object], classes: Sequence[str]) -> None:
    """A row without a label is harmless where only one class is ever marked, and otherwise was never annotated."""
    lists = [truth for truth in truths if isinstance(truth, LabelSet) and not truth.by_column]
    marked = {labels.matches_in(classes)[member] for labels in lists for member in labels.members}
    if (
        len(marked) == len(classes)
        and (blank := next((labels for labels in lists if not labels.members), None)) is not None
    ):
        raise ProbeError(f"The example in {blank.place} has no label, and the others have the model's classes.")


def _about_the_order(truths: Sequence[object], classes: Sequence[str]) -> list[str]:
    first = truths[0] if truths else None
    if not (isinstance(first, LabelSet) and first.by_column and are_unnamed(classes)):
        return []
    return [f"The model's labels have no names, so they are taken in the columns' order: {', '.join(first.names)}."]
