"""It takes `question` and `context`, and returns the answer as text. An empty text or None is no answer."""

import inspect
import re
import string
from collections.abc import Callable, Mapping
from typing import TypedDict


class Case(TypedDict):
    original: dict[str, str]
    truth: dict[str, list[str]]


def is_right(model: Callable[..., object], texts: Mapping[str, str], case: Case, run: Mapping[str, object]) -> bool:
    """An answer is wrong if it shares no word with a right one, or comes from the added text and holds none."""
    answer, golds = ask(model, texts), case["truth"]["text"]
    words, wanted = words_of(answer), [words for words in map(words_of, golds) if words]
    if not wanted or run["score"] == "contains":
        return holds(answer, golds) or words in (wanted or [[]])
    if not any(set(words) & set(gold) for gold in wanted):
        plain = [words_of(re.sub(r"(?i)\s?['’]s\b|(?<=s)’", "", text)) for text in (answer, *golds)]
        return bool(plain[0]) and plain[0] in plain[1:]
    old, new = case["original"]["context"], texts["context"]
    has_new_word = bool(set(words) & set(words_of(new)) - set(words_of(old)))
    return holds(answer, golds) or not (has_new_word or (holds(new, [answer]) and not holds(old, [answer])))


def ask(model: Callable[..., object], texts: Mapping[str, str]) -> str:
    *passages, rest = texts["context"].split("\u2029\n")  # In a list of passages, each ends with this.
    question, context = texts["question"], passages if passages and not rest else texts["context"]
    parameters = inspect.signature(model).parameters
    if {"question", "context"} <= parameters.keys() or getattr(model, "task", "") == "question-answering":
        answer = model(question=question, context=context)
    elif sum(one.default is one.empty for one in parameters.values()) == 1:
        answer = model([(question, context)])
    else:
        answer = model(question, context)
    answer = answer[0] if isinstance(answer, list) and answer else answer
    answer = answer["answer"] if isinstance(answer, dict) else answer
    if answer is not None and not isinstance(answer, str):
        raise TypeError(f"The model answered {answer!r}. Have your function return the answer as text.")
    return (answer or "").strip()


def words_of(text: str) -> list[str]:
    """As in SQuAD's scoring, letter case, punctuation and articles do not count."""
    return re.sub(r"\b(?:an?|the)\b", " ", text.lower().translate(str.maketrans("", "", string.punctuation))).split()


def holds(text: str, answers: list[str]) -> bool:
    spellings = [f" {' '.join(words_of(one))} " for one in (text, re.sub(r"['’]s\b|[-–—/“”‘’]", " ", text))]
    return any(f" {' '.join(words)} " in one for words in map(words_of, answers) if words for one in spellings)
