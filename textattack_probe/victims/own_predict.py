"""An object's own `predict` is the verdict that its owner deploys. Its scores only guide the search."""

from collections.abc import Sequence

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.victims.answers import Answer
from textattack_probe.victims.forms import UnclearScores
from textattack_probe.victims.probabilities import SLIGHT_LEAD, class_of, with_verdict


def is_verdict(predicted: Answer, multi_label: bool) -> bool:
    """Tell whether `predict` has given classes. Some give scores."""
    if multi_label:
        return not predicted.names and set(predicted.scores) <= {0, 1}
    return len(predicted.chosen) == 1 or (predicted.is_one_number and predicted.scores[0].is_integer())


def following(row: torch.Tensor, predicted: Answer, labels: Sequence[str] | None, multi_label: bool) -> torch.Tensor:
    """Return the probabilities, moved just enough to give the answer that `predict` has given."""
    if not is_verdict(predicted, multi_label):
        return row
    if not multi_label:
        chosen = _class_or_none(_name_in(predicted), labels)
        return row if chosen is None else with_verdict(row, chosen)
    named = {_class_or_none(name, labels, multi_label) for name in predicted.chosen}
    marks = predicted.scores or [number in named for number in range(len(row))]
    if len(marks) != len(row) or (None in named and not predicted.scores):
        return row
    return torch.where(torch.tensor(marks, dtype=torch.bool), row.clamp(min=0.5), row.clamp(max=0.5 / SLIGHT_LEAD))


def can_follow(rows: Sequence[Answer], predicted: Sequence[Answer], labels: Sequence[str] | None) -> bool:
    """Tell whether `predict` names classes that we know. Refuse scores that it shows to be in another order."""
    pairs = [
        (_name_in(verdict), row.scores.index(max(row.scores)))
        for row, verdict in zip(rows, predicted, strict=True)
        if len(row.scores) > 1 and not row.names and is_verdict(verdict, False)
    ]
    chosen = {name: _class_or_none(name, labels) for name, _ in pairs}
    if None in chosen.values():
        # Such a verdict cannot be followed, so each name must always go with one column.
        is_wrong = not len(set(pairs)) == len(chosen) == len({best for _, best in pairs})
    else:  # A tuned threshold overrules the scores too, but only towards one class.
        overruled = [(chosen[name], best) for name, best in pairs if chosen[name] != best]
        both_ways = {own for own, _ in overruled} & {best for _, best in overruled}
        is_wrong = bool(both_ways) and 2 * len(overruled) > len(pairs)
    if is_wrong:
        seen = ", ".join(f"{name!r} where column {best} is highest" for name, best in list(dict.fromkeys(pairs))[:4])
        raise UnclearScores(
            f"The model's own predict does not agree with its scores: it gives {seen}. List the classes as predict "
            "names them, in the order of the scores' columns, with labels=[...] or --labels."
        )
    return None not in chosen.values()


def _name_in(predicted: Answer) -> object:
    return predicted.chosen[0] if predicted.chosen else int(predicted.scores[0])


def _class_or_none(name: object, labels: Sequence[str] | None, multi_label: bool = False) -> int | None:
    try:
        return class_of(name, [name], labels, multi_label)
    except ProbeError:
        return None
