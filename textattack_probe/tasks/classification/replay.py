"""It takes a list of texts, or of tuples for pairs. For each it returns a class's name or number, or the classes'
probabilities, in order or by name. For several labels it may return a list of names. An estimator works too.
"""

import math
import re
from collections.abc import Callable, Mapping
from typing import TypedDict, cast


class Run(TypedDict):
    classes: list[str]
    detect: "str | None"
    thresholds: dict[str, float]
    multi_label: bool
    answer_form: dict[str, object]


def is_right(model: object, texts: Mapping[str, str], case: Mapping[str, object], run: Run) -> bool:
    given = classes_in(ask(model, tuple(texts.values()), run), run)
    if run["detect"] is not None:
        return run["classes"].index(run["detect"]) in given
    return given == (case["truth"] if run["multi_label"] else [case["truth"]])


def ask(model: object, texts: tuple[str, ...], run: Run) -> object:
    method = "predict_proba" if run["thresholds"] and hasattr(model, "predict_proba") else "predict"
    is_plain = callable(model) and not run["answer_form"].get("follows_predict")
    function = cast("Callable[[list[object]], list[object]]", model if is_plain else getattr(model, method))
    (answer,) = function([texts[0] if len(texts) == 1 else texts])
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    own = list(getattr(model, "classes_", ()))
    is_own_class = not is_plain and not isinstance(answer, (list, dict)) and answer in own
    return own.index(answer) if is_own_class else answer


def classes_in(answer: object, run: Run) -> list[int]:
    """Return the numbers of the classes that an answer gives, under the run's thresholds."""
    if isinstance(answer, (int, str)):
        return [number_of(answer, run)]
    items = list(answer) if isinstance(answer, (list, tuple)) else [answer]
    if run["multi_label"] and all(isinstance(item, str) for item in items):
        return sorted(number_of(item, run) for item in items)
    form = run["answer_form"]
    if len(items) == 1 and isinstance(items[0], dict) and "label" in items[0] and not run["multi_label"]:
        if form.get("label_decides") and run["thresholds"]:
            raise unreadable(answer)
        if form.get("scale") == "labels" or not (run["thresholds"] or form.get("scored_label")):
            return [number_of(items[0]["label"], run)]
    scores = scores_in(items, run)
    if run["thresholds"] or run["multi_label"] or len(scores) == 1:
        scores = as_probabilities(scores, run)
    if len(scores) == 1 and len(run["classes"]) == 2 and not run["multi_label"]:
        ((number, probability),) = scores.items()
        scores[1 - number] = 1 - probability
    if len(scores) != len(run["classes"]):
        raise unreadable(answer)
    limits = {run["classes"].index(name): least for name, least in run["thresholds"].items()}
    if run["multi_label"]:
        return [number for number in sorted(scores) if scores[number] >= limits.get(number, 0.5)]
    others = [number for number in sorted(scores) if number not in limits]
    return [number for number in limits if scores[number] >= limits[number]] or [max(others, key=scores.__getitem__)]


def scores_in(items: list[object], run: Run) -> dict[int, float]:
    named: list[tuple[object, object]] = []
    for place, item in enumerate(items):
        if isinstance(item, dict):
            named += [(item["label"], item.get("score"))] if "label" in item else item.items()
        else:  # A single number is the probability of class 1.
            named.append((place if len(items) > 1 or run["multi_label"] else 1, item))
    try:
        return {number_of(name, run): float(cast("float", score)) for name, score in named}
    except (TypeError, ValueError):
        raise unreadable(items) from None


def as_probabilities(scores: dict[int, float], run: Run) -> dict[int, float]:
    scale = run["answer_form"].get("scale")
    if scale == "logits" and (run["multi_label"] or len(scores) == 1):
        return {number: (1 + math.tanh(score / 2)) / 2 for number, score in scores.items()}
    if scale == "logits":
        weights = {number: math.exp(score - max(scores.values())) for number, score in scores.items()}
        return {number: weight / sum(weights.values()) for number, weight in weights.items()}
    whole = 100 if scale == "percentages" else 1
    if not all(0 <= score <= whole for score in scores.values()):
        raise unreadable(scores)
    return {number: score / whole for number, score in scores.items()}


def number_of(name: object, run: Run) -> int:
    known = [one.casefold() for one in run["classes"]]
    key = str(int(name) if isinstance(name, int) else name).strip().casefold()
    if isinstance(name, str) and key in known:
        return known.index(key)
    if len(known) == 2 and key.startswith("not ") and key[4:] in known:
        return 1 - known.index(key[4:])
    number = re.fullmatch(r"(?:label_)?(\d+)", key)
    if not number or int(number[1]) >= len(known):
        raise TypeError(f"The model answered {name!r}, and its classes are {run['classes']}.")
    return int(number[1])


def unreadable(answer: object) -> TypeError:
    return TypeError(f"The answer {answer!r} cannot be read for sure. Have your function return the class's name.")
