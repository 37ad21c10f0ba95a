"""What decides a result. Resuming, baselines, comparisons, `defend` and `train` all ask `Identity.diff`."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from textattack_probe.errors import ProbeError

# From the words that a message uses for something, such as `--seed` or `the data`, to its value as JSON.
Facts = Mapping[str, object]
Part = Literal["options", "data", "threats", "limits", "model"]
# The value of a fact that an earlier release did not store. It is never a difference.
NOT_RECORDED = "not recorded"
VERSION = "the version"
_DIGEST = re.compile(r"[0-9a-f]{64}")
_LONGEST_SHOWN = 80


@dataclass(frozen=True, slots=True)
class Difference:
    part: Part
    name: str
    old: object
    new: object
    threat: str | None = None

    def __str__(self) -> str:
        name = f"{self.name} of {self.threat}" if self.name == VERSION else self.name
        old, new = _shown(self.old), _shown(self.new)
        if any(_DIGEST.search(value) or len(value) > _LONGEST_SHOWN for value in (old, new)):
            return name
        return f"{name} (it was {old}, and is now {new})"


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name}={one}" for name, one in value.items()]
    if isinstance(value, list):
        value = ", ".join(map(str, value)) or None
    return "not given" if value is None else str(value)


@dataclass(frozen=True, slots=True)
class Identity:
    """The model, the data, the options, and each threat's or recipe's version and settings.

    The answers of a model without readable weights belong to its identity too. engine/fingerprint.py asks for them.
    """

    release: str
    model: Facts
    data: Facts
    options: Facts
    limits: Facts = field(default_factory=dict)
    threats: Mapping[str, Facts] = field(default_factory=dict)

    def diff(self, new: "Identity") -> list[Difference]:
        """Return what is different in `new`. The release is left out, since it only matters to unfinished work."""
        found = [*_diff("options", self.options, new.options), *_diff("data", self.data, new.data)]
        for name in self.threats:
            if name in new.threats:
                found += _diff("threats", self.threats[name], new.threats[name], name)
        return [*found, *_diff("limits", self.limits, new.limits), *_diff("model", self.model, new.model)]

    def check_can_go_on(self, new: "Identity", folder: Path, *, finished: bool) -> None:
        """Refuse to reuse what a folder holds for another command, or to mix the work of two releases."""
        is_older = self.release != new.release
        # Nothing is added to an earlier release's run, so its threats keep their versions.
        if differences := [one for one in self.diff(new) if not (is_older and one.name == VERSION)]:
            raise changed(folder, in_words(differences))
        if not finished and is_older:
            raise changed(folder, f"textattack-probe (its unfinished work is from {self.release}, not {new.release})")


def _diff(part: Part, old: Facts, new: Facts, threat: str | None = None) -> list[Difference]:
    # As they would be read back, so that a tuple equals its list.
    old, new = json.loads(json.dumps([old, new], default=str))
    pairs = {name: (old.get(name), new.get(name)) for name in [*old, *new]}
    return [
        Difference(part, name, before, after, threat)
        for name, (before, after) in pairs.items()
        if before != after and NOT_RECORDED not in (before, after)
    ]


def in_words(differences: Iterable[Difference]) -> str:
    return "; ".join(dict.fromkeys(map(str, differences)))


def changed(folder: Path, subject: str) -> ProbeError:
    return ProbeError(
        f"{folder} holds another run. What has changed: {subject}. Choose another --out, or delete the folder."
    )
