"""Gold answers, and SQuAD's way of scoring a prediction against them (Rajpurkar et al., 2016)."""

import re
import string
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

from rapidfuzz.distance import Prefix

from textattack_probe.errors import ProbeError
from textattack_probe.text.passages import added_span, sentence_starts
from textattack_probe.text.truth import Truth

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_POSSESSIVE = re.compile(r"\s?['’]s\b|(?<=s)’", re.IGNORECASE)
_ARTICLE = re.compile(r"\b(?:an?|the)\b")


@lru_cache(maxsize=65536)
def answer_tokens(text: str) -> tuple[str, ...]:
    """The words that count: lower case, without ASCII punctuation and without articles."""
    return tuple(_ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split())


def _overlap_f1(predicted: tuple[str, ...], gold: tuple[str, ...]) -> float:
    if not predicted or not gold:
        return float(predicted == gold)
    return 2 * (Counter(predicted) & Counter(gold)).total() / (len(predicted) + len(gold))


def worst_case(clean: float, *attacked: float) -> float:
    """An example's score under attack. An attacker may leave the text alone, so the clean score is one of them."""
    return min((clean, *attacked))


class Answers(Truth):
    """All the gold answers to a question, and none if it is unanswerable. As a text, it is the first."""

    texts: tuple[str, ...]
    starts: tuple[int, ...]
    context: str  # what the starts point into, once they are located

    def __new__(cls, texts: Sequence[str], starts: Sequence[int] = (), context: str = "") -> Self:
        answers = super().__new__(cls, texts[0] if texts else "")
        answers.texts, answers.starts, answers.context = tuple(texts), tuple(starts), context
        return answers

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[str, ...], tuple[int, ...], str]]:
        return type(self), (self.texts, self.starts, self.context)

    @classmethod
    def parse(cls, value: Any) -> Self:
        """From a text, a list of texts, `{"text": [...], "answer_start": [...]}`, or SQuAD's list of such objects."""
        if isinstance(value, cls):
            return value
        try:
            pairs = [(text, start) for text, start in _pairs(value) if text.strip()]
            starts = [-1 if start is None else int(start) for _, start in pairs]
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise ProbeError(
                f'The gold answers must be a text or {{"text": [...], "answer_start": [...]}}, not {str(value)[:80]}.'
            ) from error
        return cls([text for text, _ in pairs], starts)

    def located(self, context: str, question: str | None = None) -> Self:
        """With every start pointing at its answer. One that is not there starts at -1, or is an error if the
        `question` is named.
        """
        starts = []
        for text, start in zip(self.texts, self.starts or [-1] * len(self.texts), strict=True):
            places = [match.start() for match in re.finditer(f"(?={re.escape(text)})", context)]
            if not places and question is not None:
                raise ProbeError(f"Question {question}: the gold answer {text[:80]!r} is not in its context.")
            starts.append(min(places, key=lambda place: abs(place - start), default=-1))
        return type(self)(self.texts, starts, context)

    def moved(self, new: str) -> Self:
        """Located answers, pointing into a copy of their context that has something added."""
        shared, growth = Prefix.similarity(self.context, new), len(new) - len(self.context)
        starts = [
            start if start + len(text) <= shared else start + growth
            for text, start in zip(self.texts, self.starts, strict=True)
        ]
        if added_span(self.context, new) is None and growth > 0:  # In several places.
            starts = [self._start_in(new, start) for start in self.starts]
        return type(self)(self.texts, starts).located(new)

    def _start_in(self, new: str, start: int) -> int:
        """By the sentence that the answer starts in, which is still there whole."""
        starts = sentence_starts(self.context)
        first = max((at for at in starts if at <= start), default=0)
        sentence = self.context[first : next((at for at in starts if at > start), None)].rstrip()
        return new.find(sentence, first) + start - first if start >= 0 else start

    def as_dict(self) -> dict[str, list[Any]]:
        return {"text": list(self.texts), "answer_start": list(self.starts)}

    def _golds(self) -> list[tuple[str, ...]]:
        return [tokens for tokens in map(answer_tokens, self.texts) if tokens] or [()]

    def f1(self, prediction: str) -> float:
        """The best token overlap with any gold answer, from 0 to 1."""
        return max(_overlap_f1(answer_tokens(prediction), gold) for gold in self._golds())

    def exact_match(self, prediction: str) -> float:
        return float(answer_tokens(prediction) in self._golds())

    def differs_by_a_possessive(self, prediction: str) -> bool:
        """Whether it is a gold answer but for an `'s`."""
        plain = answer_tokens(_POSSESSIVE.sub("", prediction))
        return bool(plain) and any(plain == answer_tokens(_POSSESSIVE.sub("", text)) for text in self.texts)

    def contained(self, reply: str) -> float:
        """1 if a reply holds any of the answers, or rightly is no answer."""
        return float(self.occur_in(reply) or self.exact_match(reply))

    def occur_in(self, text: str) -> bool:
        """Whether a text holds any of the answers as whole words."""
        spaced = re.sub(r"['’]s\b|[-–—/“”‘’]", " ", text)
        spellings = [f" {' '.join(answer_tokens(one))} " for one in (text, spaced)]
        return any(f" {' '.join(gold)} " in one for gold in self._golds() if gold for one in spellings)


def is_planted(answer: str, context: str, attacked: str) -> bool:
    """Whether an answer comes from what an attack added to its passage: as a whole, or by a word that is new there."""
    new_words = set(answer_tokens(attacked)) - set(answer_tokens(context))
    whole = Answers([answer])
    return bool(new_words & set(answer_tokens(answer))) or (whole.occur_in(attacked) and not whole.occur_in(context))


def _pairs(value: Any) -> list[tuple[Any, Any]]:
    if value is None:
        return []
    if isinstance(value, str):
        return [(value, None)]
    if not isinstance(value, Mapping):
        return [pair for one in value for pair in _pairs(one)]
    texts, starts = value["text"], value.get("answer_start")
    if isinstance(texts, str):
        return [(texts, starts)]
    return list(zip(texts, [None] * len(texts) if starts is None or not len(starts) else starts, strict=True))
