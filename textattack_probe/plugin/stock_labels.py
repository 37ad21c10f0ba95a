"""Matches the labels of our data sets to a model's classes under stock recipes, which know only numbers."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import LabelSet, NamedLabel, are_unnamed, class_names
from textattack_probe.utils.notices import notice


def classes_of(wrapper: object) -> list[str] | None:
    """The class names of any model wrapper, if it has some."""
    if isinstance(labels := getattr(wrapper, "labels", None), list):
        return list(map(str, labels))
    return class_names(getattr(getattr(wrapper, "model", None), "config", None))


def _matched(label: object, classes: list[str] | None) -> object:
    if isinstance(label, LabelSet):
        return label.class_in(classes or label.names)
    if not isinstance(label, NamedLabel):
        return label
    if classes and not are_unnamed(classes):
        try:
            return label.class_in(classes)
        except ProbeError as error:
            _warn_once(f"The labels keep their own numbers, which may be wrong. {error}")
    elif not label.numbered:
        _warn_once(
            f"The model's classes have no names, so the labels are numbered in this order: {', '.join(label.names)}. "
            "If the model's order is another, give it to load_dataset as labels=[...]."
        )
    return int(label)


_warn_once = functools.cache(notice)


def matching_labels(init_attack_example: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(init_attack_example)
    def wrapper(goal: Any, attacked_text: Any, ground_truth_output: object) -> object:
        if getattr(goal.model, "multi_label", False) is True and not isinstance(ground_truth_output, list):
            raise ProbeError("A stock goal takes a multi-label model's scores for logits. Use the goal label-change.")
        if isinstance(ground_truth_output, NamedLabel | LabelSet):
            classes = classes_of(goal.model)
            ground_truth_output = _matched(ground_truth_output, classes)
            if classes and not are_unnamed(classes):
                attacked_text.attack_attrs["label_names"] = classes
        return init_attack_example(goal, attacked_text, ground_truth_output)

    return wrapper


def match_dataset(dataset: Any, classes: list[str] | None) -> None:
    dataset.examples[:] = [replace(example, truth=_matched(example.truth, classes)) for example in dataset.examples]
