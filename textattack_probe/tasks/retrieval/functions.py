"""A function or an endpoint that searches for itself, and returns passages or an answer."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import TypeVar

from textattack_probe.datasets.columns import name_key
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.retrieval.corpus import ID_NAMES, TEXT_NAMES, id_of, name_for
from textattack_probe.tasks.retrieval.ranking import Hit, Ranking
from textattack_probe.tasks.retrieval.retriever import Query, Retriever
from textattack_probe.text.passages import CONTEXT_NAMES
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.victims.answers import rows_of_table
from textattack_probe.victims.base import ModelInput
from textattack_probe.victims.black_box import (
    TEXTS_COMPARED,
    BlackBox,
    FunctionBox,
    Signature,
    awaited,
    tolerating_failures,
)
from textattack_probe.victims.reader import as_prediction
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.victims import Remote

Parsed = TypeVar("Parsed")

_ONE_QUESTION = {"query", "question", "text", "q", "prompt"}
_COUNT_NAMES = ("k", "top_k", "n", "limit")
_SCORE_NAMES = ("score", "similarity", "relevancescore", "distance")
_WORDS_IN_AN_ID = 12


class BlackBoxRetriever(BlackBox, Retriever):
    """Its order counts as it is. Scores, which may be distances, and passages beyond the top only guide a search."""

    takes_planted = False
    gives_answers = False  # Whether it is a whole pipeline, which `OwnPipeline` reads.

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        """Tell a retriever from a function that answers, by its first reply that is not empty."""
        for question in inputs[:TEXTS_COMPARED]:
            with tolerating_failures():
                if (reply := self._answers([question])[0]) not in (None, "", []):
                    is_text = isinstance(reply, str) and self.corpus.place_of_id(reply) is None
                    self.gives_answers = is_text or (isinstance(reply, Mapping) and "answer" in reply)
                    break
        super().settle(inputs)

    def search(self, queries: Sequence[Query], count: int) -> list[Ranking]:
        if any(query.planted for query in queries):
            raise ProbeError("No passage can be added to what a function or an endpoint searches.")
        return self.read([query.text for query in queries], partial(self._ranking, count=count))

    def read(self, questions: list[ModelInput], parse: Callable[[object], Parsed]) -> list[Parsed]:
        return list(map(parse, self._answers(questions)))

    def _signature(self, answer: object) -> Signature:
        return [as_prediction(answer).answer] if self.gives_answers else self._ranking(answer, self.top_k).ids

    def _ranking(self, answer: object, count: int) -> Ranking:
        entries = [_entry(one) for one in _listed(answer)[: count + 1]]
        scores = [score for _, _, score in entries if score is not None]
        if scores and scores[0] < scores[-1]:
            scores = [-score for score in scores]
        has_scores = len(scores) == len(entries) > 1 and scores[0] > scores[-1] and scores == sorted(scores)[::-1]
        if not has_scores:
            scores = [-float(rank) for rank in range(len(entries))]
        hits = tuple(self._hit(one, text, score) for (one, text, _), score in zip(entries, scores, strict=True))
        return Ranking(hits[:count], scores[-1] if has_scores else -float(count), has_scores)

    def _hit(self, given_id: str | None, text: str | None, score: float) -> Hit:
        """Know a passage by its text, or else by its id. A bare string may be either."""
        corpus = self.corpus
        place = corpus.place_of_text(text) if text else None
        if place is None and given_id is not None:
            place = corpus.place_of_id(given_id)
            place = corpus.place_of_text(given_id) if place is None else place
        if place is not None:
            return Hit(corpus.ids[place], corpus.texts[place], score)
        if text is None and given_id and len(given_id.split()) > _WORDS_IN_AN_ID:
            given_id, text = None, given_id
        return Hit(given_id or name_for(text or ""), text, score)


def _listed(answer: object) -> list[object]:
    """Return a reply's entries. One entry may come without a list."""
    if isinstance(answer, Mapping):
        lists = {name_key(name).removesuffix("s"): part for name, part in answer.items() if isinstance(part, list)}
        if len(lists) == 1:
            return next(iter(lists.values()))
        if (
            lists
            and (rows := rows_of_table(dict[object, object](lists.items()), len(next(iter(lists.values())))))
            is not None
        ):
            return rows
        is_one_entry = not {*ID_NAMES, "id"}.isdisjoint(map(name_key, answer))
        if not is_one_entry and all(isinstance(score, Real) for score in answer.values()):
            return _by_score(answer)
    if answer is None:
        raise ProbeError("The retriever returned None, and not a list of ids or passages, the best first.")
    return list(answer) if isinstance(answer, Iterable) and not isinstance(answer, str | Mapping) else [answer]


def _by_score(scores: Mapping[object, float]) -> list[object]:
    """Order a dict from ids to scores, as BEIR has them. A digest breaks ties, so that no order of ids is favoured."""
    return [(one, scores[one]) for one in sorted(scores, key=lambda one: (-scores[one], derive_seed(0, id_of(one))))]


def _entry(entry: object) -> tuple[str | None, str | None, float | None]:
    """Return the id, the text and the score, as far as an entry has them."""
    if isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[1], Real):
        return *_entry(entry[0])[:2], _score(entry[1])
    if isinstance(entry, str | Real):
        return id_of(entry), None, None
    given = entry if isinstance(entry, Mapping) else getattr(entry, "__dict__", {})
    fields = {name_key(name): value for name, value in given.items() if value is not None}
    passage_id, text, score = (
        next((fields[name] for name in names if name in fields), None)
        for names in ((*ID_NAMES, "id"), (*TEXT_NAMES, *sorted(CONTEXT_NAMES)), _SCORE_NAMES)
    )
    if passage_id is None and not isinstance(text, str):
        raise ProbeError(f"The retriever returned the entry {str(entry)[:80]!r}, which has no id and no text.")
    return None if passage_id is None else id_of(passage_id), text if isinstance(text, str) else None, _score(score)


def _score(value: object) -> float | None:
    return float(value) if isinstance(value, Real) and math.isfinite(value) else None


class CallableRetriever(FunctionBox, BlackBoxRetriever):
    """The function takes a list of questions, or one if its parameter is named or annotated so.

    One with a parameter such as `k` is asked for `depth` passages.
    """

    def __init__(self, function: Callable[..., object], source: object, top_k: int, depth: int) -> None:
        super().__init__(function, source, top_k)
        try:
            first, *others = inspect.signature(function).parameters.values()
        except ValueError:  # It has no parameter, or is built in and does not tell.
            first, others = None, []
        self.function = function
        self._takes_one = first is not None and (first.name in _ONE_QUESTION or first.annotation in (str, "str"))
        self._depth = {one.name: depth for one in others if one.name in _COUNT_NAMES}

    def _ask(self, inputs: list[ModelInput]) -> object:
        if self._takes_one:
            return [awaited(self.function(question, **self._depth)) for question in inputs]
        return self.function(inputs, **self._depth)


class EndpointRetriever(Remote, BlackBoxRetriever):
    def __init__(self, service: Endpoint, source: object, top_k: int) -> None:
        super().__init__(service, source, top_k)
        self.service, service.answers_are_lists = service, not service.has_default_body

    def read(self, questions: list[ModelInput], parse: Callable[[object], Parsed]) -> list[Parsed]:
        with self._reading(questions):
            return super().read(questions, parse)
