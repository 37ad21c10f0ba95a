"""Parses what functions, objects and servers answer into plain records. `forms` says what their numbers mean."""

import dataclasses
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textattack_probe.errors import ProbeError, first_line

# These are the keys under which libraries and servers give a class and its score, in small letters and without `_`.
_SPAN_TYPES = ("label", "entity", "entity_group", "entity_type", "type")
_LABEL_KEY = re.compile(
    r"(?:predicted|prediction|top|display)?(?:label|class|classe|category|prediction|intent|name)(?:name)?s?"
)
_SCORE_KEY = re.compile(r"(?:class|all|prediction)?(?:score|confidence|prob|proba|probability|probabilitie|logit)s?")


@dataclass(frozen=True, slots=True)
class Answer:
    """A classifier's answer to one text. Scores without `names` are in the order of the classes."""

    scores: tuple[float, ...] = ()
    names: tuple[object, ...] = ()
    chosen: tuple[object, ...] = ()  # The classes that the model gives outright.
    has_unread_numbers: bool = False  # Whether numbers came with the class that may be scores, of nobody knows what.
    possible_class: int | None = None  # Of two numbers, the one that is written as a class number would be.

    @property
    def is_one_number(self) -> bool:
        return len(self.scores) == 1 and not self.names

    @property
    def is_one_label(self) -> bool:
        return len(self.names) == 1 and not self.chosen

    def signature(self) -> list[float | str]:
        """Return its content in a fixed order, to compare it with another answer."""
        named = sorted(zip(map(str, self.names), self.scores, strict=False))
        scores = [part for pair in named for part in pair] or self.scores
        return [*scores, *sorted(map(str, self.chosen))]


def one_for_each(returned: object, inputs: Sequence[object]) -> Sequence[object]:
    """Split what a function returned for a batch into its answers, and refuse anything but one for each input."""
    answers = _plain(list(returned) if isinstance(returned, Iterator) else returned)
    if isinstance(answers, Mapping):
        answers = rows_of_table(answers, len(inputs)) or answers
    elif isinstance(returned, tuple) and _is_names_and_scores(answers):
        answers = list(zip(*returned, strict=False))
    if not isinstance(answers, list) or len(answers) != len(inputs):
        raise ProbeError(
            f"The model was given a list of {len(inputs)} texts and returned {str(answers)[:60]!r}. "
            "It must take a list and return a list with one answer for each text."
        )
    return answers


def rows_of_table(table: Mapping[object, object], count: int) -> list[object] | None:
    """Return the rows of a dict that has a list of `count` values under each key, or None for any other dict."""
    columns = [column for column in table.values() if isinstance(column, list) and len(column) == count]
    if not columns or len(columns) < len(table):
        return None
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def parse_answer(given: object) -> Answer:
    try:
        answer = _parse(_plain(given))
    except (TypeError, ValueError, OverflowError) as error:
        raise ProbeError(
            f"The model answered {str(given)[:60]!r}, not class scores: {first_line(error).rstrip('.')}. "
            "If they are further inside a server's reply, give the way to them with --answer-path."
        ) from error
    if any(math.isnan(score) or score == math.inf for score in answer.scores):
        raise ProbeError(f"The model's scores are not all numbers: {list(answer.scores)}.")
    return answer


def _plain(value: Any) -> object:
    """Turn the containers of NumPy, PyTorch, SciPy, pandas and Polars into lists and dicts, at any depth."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Mapping):
        return {_plain(key): _plain(part) for key, part in value.items()}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(part) for part in value]
    if hasattr(value, "columns"):
        return {_plain(name): _plain(list(value[name])) for name in value.columns}
    if hasattr(value, "toarray"):
        return value.toarray().tolist()
    if hasattr(value, "to_dict") and all(isinstance(name, str) for name in getattr(value, "index", [0])):
        return _plain(value.to_dict())
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


def _parse(answer: object) -> Answer:
    if isinstance(answer, str):
        return Answer(chosen=(answer,))
    if isinstance(answer, Mapping):
        return _from_fields(answer)
    if _is_record(answer):
        return _parse(_plain(vars(answer)))
    parts: list[Any] = answer if isinstance(answer, list) else [answer]
    if all(isinstance(part, str) for part in parts):
        return Answer(chosen=tuple(parts))
    if _is_names_and_scores(parts):
        return _named(*parts)
    entries = [_parse(part) for part in parts if isinstance(part, list | Mapping) or _is_record(part)]
    if not entries:
        is_class_number = len(parts) == 1 and isinstance(parts[0], int)
        chosen = tuple(parts) if is_class_number else ()
        return Answer(tuple(map(float, parts)), chosen=chosen, possible_class=_possible_class(parts))
    if len(entries) == len(parts) and all(entry.is_one_label for entry in entries):
        return _named([entry.names[0] for entry in entries], [entry.scores[0] for entry in entries])
    if len(parts) == 1 and entries[0].scores and not entries[0].chosen:
        return entries[0]
    raise ValueError("a class or a score is missing.")


def _possible_class(numbers: Sequence[object]) -> int | None:
    match numbers:
        case [int(number), float()] if number >= 0:
            return number
        case [float(score), int(number)] if number >= 0 and min(score, number) <= 1:
            return number
        case [int(number), int(percentage)] if 0 <= number <= 1 < percentage:
            return number
    return None


def _is_record(value: object) -> bool:
    """Tell whether it is a dataclass or a pydantic model, as client libraries give."""
    return dataclasses.is_dataclass(value) or hasattr(value, "model_dump")


def _from_fields(fields: Mapping[object, object]) -> Answer:
    """Parse a dict from class to score, or a record such as `{"label": ..., "score": ...}`."""
    if {"start", "end"} <= fields.keys() and not fields.keys().isdisjoint(_SPAN_TYPES):
        raise ValueError("these are a tagger's spans, so give --task tagging.")
    label, score = _field(fields, _LABEL_KEY), _field(fields, _SCORE_KEY)
    flags = [key for key, value in fields.items() if isinstance(value, bool)]
    if label is None and score is not None and len(flags) == 1:  # As in `{"is_spam": False, "confidence": 0.9}`.
        subject = re.sub(r"^is(?:_|(?=[A-Z]))", "", str(flags[0]))
        label = subject if fields[flags[0]] else f"not {subject}"
    if isinstance(score, list | Mapping) and not isinstance(label, list):
        scores = _parse(score)
        if label is None:
            return scores
        # Nothing says which class each of a bare list's scores is for.
        if not scores.names:
            return Answer(chosen=(label,), has_unread_numbers=True)
        return dataclasses.replace(scores, chosen=(label,))
    if isinstance(label, float) and label.is_integer() and "label" in fields:
        label = int(label)
    if isinstance(label, str | int | list) and score is not None:
        return _named(label, score)
    if isinstance(label, list):
        return _parse(label)
    # In a dict from class to score, a class may be called `name` or `category`.
    if isinstance(label, str) or (isinstance(label, int) and ("label" in fields or len(fields) == 1)):
        numbers = [value for value in fields.values() if isinstance(value, int | float | list | Mapping)]
        return Answer(chosen=(label,), has_unread_numbers=len(numbers) > isinstance(label, int))
    if None in fields.values():
        raise ValueError("a class or a score is missing.")
    if len(fields) == 1 and score is not None:
        return _parse(score)
    return _named(list(fields), list(fields.values()))


def _field(fields: Mapping[object, object], pattern: re.Pattern[str]) -> object:
    """Return the value under a key that matches. `label` and `score` go before any other such key."""
    keys = [key for key in fields if pattern.fullmatch(str(key).lower().replace("_", ""))]
    keys.sort(key=lambda key: key not in ("label", "score"))
    return fields[keys[0]] if keys else None


def _named(names: object, scores: Any) -> Answer:
    if not isinstance(names, list):
        names, scores = [names], [scores]
    if len(names) != len(scores) or len(set(names)) < len(names):
        raise ValueError("it does not have one score for each class that it names.")
    return Answer(tuple(map(float, scores)), tuple(names))


def _is_names_and_scores(pair: object) -> bool:
    """Tell whether it is like `("spam", 0.9)`, or the same with lists in both places, as fastText answers."""
    if not isinstance(pair, list) or len(pair) != 2:
        return False
    names, scores = pair
    while isinstance(names, list) and isinstance(scores, list) and len(names) == len(scores) > 0:
        names, scores = names[-1], scores[-1]
    return isinstance(names, str) and isinstance(scores, int | float)
