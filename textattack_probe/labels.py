"""Matches the labels in a data file to a model's classes."""

import re
from collections.abc import Sequence
from typing import Self

from textattack_probe.errors import ProbeError

ABSTAIN = "ABSTAIN"

_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})(?:[.,]0*)?")
_EXPONENT = re.compile(r"[+-]?\d(?:\.\d*)?[eE][+-]0\d")


class NamedLabel(int):
    """A class number that remembers what the data called it, so that it can be matched to a model's classes."""

    name: str
    names: Sequence[str]
    numbered: bool

    def __new__(cls, number: int, name: str = "", names: Sequence[str] = (), numbered: bool = True) -> Self:
        """`names` are all the data's classes. `numbered` says that the number is the data's and not our sorting."""
        label = super().__new__(cls, number)
        label.name, label.names, label.numbered = name, names, numbered
        return label

    def class_in(self, classes: Sequence[str]) -> int:
        """Names decide where they can. The data's own numbers serve for a model that calls its classes otherwise."""
        classes = real_classes(classes)
        matches = [match_label(name, classes) for name in self.names]
        if self.numbered and set(matches) == {None} and len(self.names) == len(classes) and not is_number(self.name):
            return int(self)
        return match_labels(self.names, classes)[self.names.index(self.name)]


def abstain_class(labels: Sequence[str] | None) -> int | None:
    """A model can abstain if it has a class named ABSTAIN after at least two others."""
    return len(labels) - 1 if labels and len(labels) > 2 and labels[-1].upper() == ABSTAIN else None


def real_classes(labels: Sequence[str]) -> list[str]:
    return list(labels[: abstain_class(labels)])


def label_key(label: object) -> str:
    """One spelling for `1`, `1.0` and ` 1`, and for `Not_Toxic` and `not toxic`."""
    text = str(label).strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return str(int(number[1]))
    if _EXPONENT.fullmatch(text) and float(text).is_integer():  # As numpy.savetxt writes 1.
        return str(int(float(text)))
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", text.casefold())


def is_number(key: str) -> bool:
    return bool(_WHOLE_NUMBER.fullmatch(key))


def match_label(label: object, classes: Sequence[str]) -> int | None:
    """The class that a label means: by name, by an abbreviation such as `pos`, or by number."""
    key, keys = label_key(label), [label_key(name) for name in classes]
    if key in keys:
        return keys.index(key)
    if key in ("false", "true") and len(keys) == 2:
        key = str(int(key == "true"))
    key = re.sub(r"^label (?=\d+$)", "", key)
    if is_number(key):
        # Classes named 1 to 5 are not also numbered 0 to 4.
        if any(map(is_number, keys)):
            return keys.index(key) if key in keys else None
        return int(key) if 0 <= int(key) < len(keys) else None
    matches = [index for index, name in enumerate(keys) if _abbreviates(key, name) or _abbreviates(name, key)]
    return matches[0] if len(matches) == 1 else None


def _abbreviates(short: str, long: str) -> bool:
    return len(short) == 3 and long.isalpha() and long.startswith(short) and short not in ("non", "not")


def match_labels(labels: Sequence[object], classes: Sequence[str]) -> list[int]:
    """The class of every label, or an error that lists both sets."""
    found = {label: match_label(label, classes) for label in dict.fromkeys(map(str, labels))}
    matched = {label: index for label, index in found.items() if index is not None}
    if len(matched) < len(found):
        raise ProbeError(
            f"The data's labels ({_listing(sorted(found))}) do not all match the model's ({_listing(classes)}): "
            f"no class for {_listing([label for label in found if label not in matched])}. "
            "List the data's labels in the model's class order, with labels=[...] or --labels."
        )
    return [matched[str(label)] for label in labels]


def _listing(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + (", ..." if len(names) > 12 else "")
