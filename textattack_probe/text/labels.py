"""Matches the labels in a data file to a model's classes."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from textattack_probe.errors import ProbeError

ABSTAIN = "ABSTAIN"

_YES = ("1", "true", "yes")
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})(?:[.,]0*)?")
_EXPONENT = re.compile(r"[+-]?\d(?:\.\d*)?[eE][+-]0\d")


class NamedLabel(int):
    """A class number that remembers what the data called it, so that it can be matched to a model's classes."""

    name: str
    names: Sequence[str]  # all the data's classes
    numbered: bool  # whether the number is the data's, and not our sorting
    column: str
    places: Mapping[str, str]  # where each class first occurs

    def __new__(
        cls,
        number: int,
        name: str = "",
        names: Sequence[str] = (),
        numbered: bool = True,
        column: str = "",
        places: Mapping[str, str] | None = None,
    ) -> Self:
        label = super().__new__(cls, number)
        label.name, label.names, label.numbered = name, names, numbered
        label.column, label.places = column, places or {}
        return label

    @property
    def is_yes(self) -> bool | None:
        """Whether the label means yes. It is None unless its column holds only yes and no."""
        return self.name in _YES if is_yes_or_no(self.names) else None

    def class_in(self, classes: Sequence[str]) -> int:
        """Names decide where they can. The data's own numbers serve for a model that calls its classes otherwise."""
        classes = real_classes(classes)
        if self.is_yes is not None and len(classes) == 2 and (meant := _class_named(self.column, classes)) is not None:
            return meant if self.is_yes else 1 - meant
        matches = [match_label(name, classes) for name in self.names]
        if self.numbered and set(matches) == {None} and len(self.names) == len(classes) and not is_number(self.name):
            return int(self)
        return match_labels(self.names, classes, self.places)[self.names.index(self.name)]

    def as_set(self) -> "LabelSet":
        """Return it as a multi-label truth: its column's label if it means yes, or the labels that its name lists."""
        place = self.places.get(self.name, "")
        if self.is_yes is not None:
            return LabelSet.of([0] * self.is_yes, [self.column], by_column=True, place=place)
        names = sorted({part for name in self.names for part in split_list(name)})
        return LabelSet.of(map(names.index, split_list(self.name)), names, place=place)


class LabelSet(int):
    """An example's labels, one bit each, since TextAttack takes only a number or a text as the ground truth."""

    names: Sequence[str] = ()  # the data's, by bit; none if the bits are the model's classes already
    by_column = False  # whether the data is silent about the labels that it does not name
    place = ""

    @classmethod
    def of(cls, members: Iterable[int], names: Sequence[str] = (), *, by_column: bool = False, place: str = "") -> Self:
        labels = cls(sum(1 << member for member in set(members)))
        labels.names, labels.by_column, labels.place = names, by_column, place
        return labels

    @property
    def members(self) -> list[int]:
        return [bit for bit in range(self.bit_length()) if self >> bit & 1]

    def matches_in(self, classes: Sequence[str]) -> list[int | None]:
        """Match each of the data's labels to a model's class: by name, or in order if the model has no names."""
        if self.by_column and are_unnamed(classes) and len(classes) == len(self.names):
            return list(range(len(classes)))
        if self.by_column:  # The columns of a file without a header are numbered, which says nothing about classes.
            return [
                None if name.isdigit() and name not in classes else match_label(name, classes) for name in self.names
            ]
        return [match_label(name, classes) for name in self.names or map(str, range(len(classes)))]

    def set_in(self, classes: Sequence[str]) -> "LabelSet":
        matches = self.matches_in(classes)
        if self.by_column and (missing := [name for number, name in enumerate(classes) if number not in matches]):
            raise ProbeError(
                f"The data has the label columns {listing(self.names)}, and none for the model's {listing(missing)}. "
                "Name the columns with --label-column, test one label with --detect, or give --unlabelled."
            )
        if self.names and not self.by_column:
            own = [self.names[member] for member in self.members]
            return LabelSet.of(match_labels(own, classes, dict.fromkeys(own, self.place)))
        return LabelSet.of(number for member in self.members if (number := matches[member]) is not None)

    def class_in(self, classes: Sequence[str]) -> int:
        """Return its only label, as the truth of a model that gives one class."""
        if len(members := self.set_in(real_classes(classes)).members) != 1:
            raise ProbeError(
                f"The example in {self.place} has {len(members)} labels, and the model gives one class. If its labels "
                "are independent, give --multi-label. To test one class, give --detect."
            )
        return members[0]


def labels_in(scores: Sequence[float]) -> list[int]:
    """Return the labels that a multi-label model's scores give."""
    return [number for number, score in enumerate(scores) if score >= 0.5]


def describe_labels(members: Iterable[int], names: Sequence[str] | None) -> str:
    return ", ".join(names[member] if names else str(member) for member in members) or "(no label)"


def split_list(text: str) -> list[str]:
    """Return the labels that a cell such as `spam; fraud` lists."""
    parts = (part.strip() for part in re.split(r"[,;|]", text))
    return [part for part in parts if part and part.lower() != "none"]


def is_yes_or_no(keys: Sequence[str]) -> bool:
    return bool(keys) and set(keys) <= {*_YES, "0", "false", "no"}


def are_unnamed(classes: Sequence[str]) -> bool:
    """Whether they are called by their numbers, as `LABEL_0` is."""
    return all(match_label(name, ["a"] * len(classes)) == number for number, name in enumerate(classes))


def _class_named(name: str, classes: Sequence[str]) -> int | None:
    keys = list(map(label_key, classes))
    return keys.index(label_key(name)) if label_key(name) in keys and not name.isdigit() else None


def class_names(config: object) -> list[str] | None:
    """Return the classes' names in a Hugging Face config, if it has several."""
    names = getattr(config, "id2label", None)
    return [str(names[index]) for index in sorted(names)] if names and len(names) > 1 else None


def abstain_class(labels: Sequence[str] | None) -> int | None:
    """A model can abstain if it has a class named ABSTAIN after at least two others."""
    return len(labels) - 1 if labels and len(labels) > 2 and labels[-1].upper() == ABSTAIN else None


def real_classes(labels: Sequence[str]) -> list[str]:
    return list(labels[: abstain_class(labels)])


def label_key(label: object) -> str:
    """Return one spelling for `1`, `1.0` and ` 1`, and for `Not_Toxic` and `not toxic`."""
    text = unicodedata.normalize("NFC", str(label)).strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return str(int(number[1]))
    if _EXPONENT.fullmatch(text) and float(text).is_integer():  # As numpy.savetxt writes 1.
        return str(int(float(text)))
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", text.casefold())


def is_number(key: str) -> bool:
    return bool(_WHOLE_NUMBER.fullmatch(key))


def match_label(label: object, classes: Sequence[str]) -> int | None:
    """Find the class that a label means: by name, by an abbreviation such as `pos`, or by number."""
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


def match_labels(
    labels: Sequence[object], classes: Sequence[str], places: Mapping[str, str] | None = None
) -> list[int]:
    """Find every label's class, or raise an error that lists both sets. `places` say where each first occurs."""
    found = {label: match_label(label, classes) for label in dict.fromkeys(map(str, labels))}
    matched = {label: index for label, index in found.items() if index is not None}
    if strays := [label for label in found if label not in matched]:
        where = f", first in {places[strays[0]]}" if places and places.get(strays[0]) else ""
        raise ProbeError(
            f"The data's labels ({listing(sorted(found))}) do not all match the model's ({listing(classes)}): "
            f"no class for {listing(strays)}{where}. "
            "Mend such rows, or list the data's labels in the model's class order, with labels=[...] or --labels."
        )
    return [matched[str(label)] for label in labels]


def listing(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(repr(name[:40]) for name in names[:most]) + (", ..." if len(names) > most else "")
