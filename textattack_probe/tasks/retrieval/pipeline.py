"""Victims that answer a question from passages which they retrieve."""

import copy
import inspect
import math
import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.rerank.wrapper import RerankDefense
from textattack_probe.tasks.retrieval import RETRIEVAL
from textattack_probe.tasks.retrieval.functions import BlackBoxRetriever
from textattack_probe.tasks.retrieval.retriever import Query, Retriever, texts_of
from textattack_probe.tasks.retrieval.stages import Stages
from textattack_probe.text.answers import is_planted
from textattack_probe.text.passages import PASSAGE_END, as_one_text, passages_in, with_blank_lines
from textattack_probe.victims.base import ModelInput, StoredForm, Victim
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.reader import CallableReader, Prediction, Reader, as_prediction

_READINGS_KEPT = 8192
_A_LIST = re.compile(r"[\w.']*(?:[Ll]ist|Sequence|Iterable)\b")


@dataclass(frozen=True, slots=True)
class Reply(Prediction):
    """A pipeline's output."""

    stages: Stages = field(kw_only=True)

    @property
    def signature(self) -> list[str | float]:
        return [*Prediction.signature.__get__(self), f"{self.stages.right_passage} {self.stages.planted_passage}"]


class Pipeline(Victim):
    """It takes a question, or a question and a context that holds its right passages and any planted one."""

    model_task = RETRIEVAL
    score: str

    @abstractmethod
    def __call__(self, text_input_list: Sequence[ModelInput]) -> list[Reply]: ...

    @property
    def answer_form(self) -> StoredForm | None:
        return next((part.answer_form for part in self.parts if part.answer_form), None)


class OwnPipeline(Pipeline):
    """A function or an endpoint from a question to an answer. Its stages cannot be seen."""

    def __init__(self, box: BlackBoxRetriever, score: str) -> None:
        super().__init__(None)
        self.box, self.score, self.origin = box, score, box.origin

    @property
    def parts(self) -> Sequence[Victim]:
        return [self.box]

    def __call__(self, text_input_list: Sequence[ModelInput]) -> list[Reply]:
        with self.meter.running(len(text_input_list)):
            answers = self.box.read([_split(one)[0] for one in text_input_list], as_prediction)
        return [Reply(one.alternatives, stages=Stages(one.answer)) for one in answers]


class RetrieveAndRead(Pipeline):
    """A retriever whose passages go to a reader.

    A passage of the context that the corpus lacks is in the corpus for that one question, so it reaches no other.
    """

    def __init__(self, retriever: Retriever, reader: Reader) -> None:
        super().__init__(None)
        reader = _given_one_text(reader)
        self.retriever, self.reader, self._reading = retriever, reader, _by_passage(reader)
        self.meter, self.score, self.notices = reader.meter, reader.score, [*retriever.notices, *reader.notices]

    @property
    def parts(self) -> Sequence[Victim]:
        return [self.reader, self.retriever]

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        self.retriever.settle([_split(one)[0] for one in inputs])

    def __call__(self, text_input_list: Sequence[ModelInput]) -> list[Reply]:
        with self.meter.running(len(text_input_list)):
            retrieved = self._retrieve(text_input_list)
        pairs = [(query.text, as_one_text(passages or [""])) for query, passages in retrieved]
        predictions = self._reading.ask(pairs)
        return [
            self._reply(_split(given)[1], query, passages, prediction)
            for given, (query, passages), prediction in zip(text_input_list, retrieved, predictions, strict=True)
        ]

    def as_read(self, question: str, context: str) -> str:
        """Return what the reader gets to see."""
        ((_, passages),) = self._retrieve([(question, context)])
        return self.reader.as_read(question, as_one_text(passages or [""]))

    def _retrieve(self, inputs: Sequence[ModelInput]) -> list[tuple[Query, list[str]]]:
        corpus, queries = self.retriever.corpus, []
        for question, context in map(_split, inputs):
            new = [text for text in passages_in(context) if text.strip() and corpus.place_of_text(text) is None]
            queries.append(Query(question, tuple(new) if self.retriever.takes_planted else ()))
        rankings = self.retriever.search(queries, self.retriever.top_k)
        return [(query, list(dict.fromkeys(texts_of(one)))) for query, one in zip(queries, rankings, strict=True)]

    def _reply(self, context: str, query: Query, passages: list[str], prediction: Prediction) -> Reply:
        place_of = self.retriever.corpus.place_of_text
        right = set(map(place_of, passages_in(context) if context else [])) - {None}
        planted = [text for text in passages if text in query.planted]
        honest = " ".join([query.text, *(text for text in passages if text not in planted)])
        starts = dict(
            zip(passages, accumulate((len(text + PASSAGE_END) for text in passages), initial=0), strict=False)
        )

        def is_in(text: str, at: int) -> bool:
            return 0 <= at - starts[text] < len(text)

        points_there = any(end and is_in(text, start) for start, end in prediction.places[:1] for text in planted)
        stages = Stages(
            prediction.answer,
            right_passage=not right.isdisjoint(map(place_of, passages)) if right else None,
            planted_passage=bool(planted) if query.planted else None,
            from_planted=points_there or is_planted(prediction.answer, honest, " ".join([honest, *planted])),
        )
        # A search follows how much the planted words draw the reader, at their place in the example's context.
        pulls = [(text, chance) for at, chance in prediction.start_probabilities for text in planted if is_in(text, at)]
        located = tuple((context.rfind(text), chance) for text, chance in pulls)
        return Reply(prediction.alternatives, start_probabilities=located, stages=stages)


def _split(example: ModelInput) -> tuple[str, str]:
    return (example, "") if isinstance(example, str) else (example[0], example[1])


def _given_one_text(reader: Reader) -> Reader:
    """Return a copy whose function gets the passages as one text, as in any other check, unless it asks for a list."""
    reader = copy.copy(reader)
    if isinstance(reader, RerankDefense):
        reader.inner = _given_one_text(reader.inner)
    elif isinstance(reader, CallableReader):
        context = list(inspect.signature(reader.function).parameters.values())[1:2]
        wants_a_list = any(_A_LIST.match(inspect.formatannotation(one.annotation)) for one in context)
        reader.as_context = passages_in if wants_a_list else with_blank_lines
    return reader


def _by_passage(reader: Reader) -> Reader:
    """Any reader but a span-predicting network gets all passages at once."""
    core, layers = layers_of(reader)
    if type(core) is not ExtractiveReader or any(type(layer) is not RerankDefense for layer in layers):
        return reader
    return RerankDefense(_EachPassage(core)) if layers else _EachPassage(core)


class _EachPassage(Reader):
    """Reads each passage by itself, and takes the span with the highest logits of them all.

    So no window cuts a passage short for another's sake, and no pair of a question and a passage is read twice.
    """

    def __init__(self, inner: ExtractiveReader) -> None:
        super().__init__(inner.model)
        self.inner, self.meter, self.score = inner, inner.meter, inner.score
        self._readings: dict[tuple[str, str], Prediction] = {}

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        lists = [[(question, text) for text in passages_in(context)] for question, context in text_input_list]
        known = {pair: self._readings.get(pair) for pairs in lists for pair in pairs}
        new = [pair for pair, reading in known.items() if reading is None]
        for pair, reading in zip(new, self.inner(new) if new else [], strict=True):
            best = sorted(reading.start_probabilities, key=lambda start: -start[1])[:1]
            known[pair] = self._readings[pair] = replace(reading, start_probabilities=tuple(best), ends=())
        while len(self._readings) > _READINGS_KEPT:
            del self._readings[next(iter(self._readings))]
        return [_best_of([(pair[1], one) for pair in pairs if (one := known[pair])]) for pairs in lists]


def _best_of(readings: Sequence[tuple[str, Prediction]]) -> Prediction:
    """As with a long passage's windows, there is no answer only as far as every passage has none."""
    top = max(reading.log_total or 0 for _, reading in readings)
    spans: list[tuple[float, str, tuple[int, int]]] = []
    starts: list[tuple[int, float]] = []
    declines, offset = [], 0
    for text, reading in readings:
        scale = math.exp((reading.log_total or 0) - top)
        own = [
            (p * scale, answer, place) for (answer, p), place in zip(reading.alternatives, reading.places, strict=True)
        ]
        spans += [(weight, answer, (a + offset, b + offset)) for weight, answer, (a, b) in own if b]
        declines.append(next((weight for weight, _, (_, end) in own if not end), 0.0))
        starts += [(at + offset, chance * scale) for at, chance in reading.start_probabilities]
        offset += len(text + PASSAGE_END)
    if min(declines) or not spans:
        spans.append((min(declines) or 1.0, "", (0, 0)))
    spans.sort(key=lambda span: -span[0])
    total = sum(weight for weight, _, _ in spans) or 1.0
    return Prediction(
        tuple((answer, weight / total) for weight, answer, _ in spans),
        tuple(place for _, _, place in spans),
        tuple((at, weight / total) for at, weight in starts),
    )
