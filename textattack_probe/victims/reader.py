"""Question-answering victims: the common interface, any function, and an ensemble."""

import inspect
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from textattack.models.wrappers import ModelWrapper

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import F1, QUESTION_ANSWERING
from textattack_probe.text.passages import as_given, with_blank_lines
from textattack_probe.victims.base import ModelInput, StoredForm, Victim
from textattack_probe.victims.black_box import FunctionBox, Signature, awaited
from textattack_probe.victims.local.pipelines import is_pipeline


@dataclass(frozen=True, slots=True)
class Prediction:
    """A reader's likeliest answers with their probabilities, the best first. The empty text means "no answer"."""

    alternatives: tuple[tuple[str, float], ...]
    places: tuple[tuple[int, int], ...] = ()  # of the alternatives in the passage, if the reader points at spans
    # Each token's place, with the probability of the best answer that starts there.
    start_probabilities: tuple[tuple[int, float], ...] = ()
    ends: tuple[int, ...] = ()  # of those answers
    log_total: float | None = None  # what was taken off the logits to make probabilities, by which passages compare

    @property
    def answer(self) -> str:
        return self.alternatives[0][0]

    @property
    def signature(self) -> list[str | float]:
        return [self.answer, float(self.alternatives[0][1])]

    def weight_after(self, place: int) -> float:
        """Return the probability of the best answer that starts at `place` or later, or 0 if that is unknown."""
        return max((weight for start, weight in self.start_probabilities if start >= place), default=0.0)

    @classmethod
    def pooled(cls, weights: Sequence[tuple[str, float]]) -> "Prediction":
        totals: dict[str, float] = defaultdict(float)
        for text, weight in weights:
            totals[text] += weight
        return cls(tuple(sorted(totals.items(), key=lambda pair: -pair[1])))


class Reader(Victim):
    """A victim that answers `(question, context)` pairs. It returns records: TextAttack would join tensors."""

    model_task = QUESTION_ANSWERING
    score = F1  # or `contains`, for replies in whole sentences
    weighs_sentences = False  # whether it distrusts a sentence that does not belong to the passage

    @abstractmethod
    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]: ...

    def as_read(self, question: str, context: str) -> str:
        """Return what a defense leaves of the passage."""
        return context


def plain_pairs(inputs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the pairs for a reader of one text, with blank lines between the passages of a list."""
    if any(isinstance(pair, str) or len(pair) != 2 for pair in inputs):
        raise ProbeError("A reader takes (question, context) pairs. Attack it with a recipe such as add-sent.")
    return [(question, with_blank_lines(context)) for question, context in inputs]


class CallableReader(FunctionBox, Reader):
    """Any function or `async def` that returns an answer as text, such as a generative model or a RAG pipeline.

    Args:
        function: Takes `question` and `context` and returns the answer; `""` or None means "no answer". A
            `ModelWrapper`, or a function of one argument, gets a list of such pairs and returns a list. Where the
            data has a list of passages, `context` is that list.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(getattr(function, "model", function))
        self.function = function
        parameters = inspect.signature(function).parameters
        required = [one for one in parameters.values() if one.default is one.empty]
        self._takes_keywords = is_pipeline(function) or {"question", "context"} <= parameters.keys()
        self._takes_a_list = isinstance(function, ModelWrapper) or (len(required) == 1 and not self._takes_keywords)
        takes_one_text = isinstance(function, ModelWrapper) or is_pipeline(function)
        self.as_context: Callable[[str], str | list[str]] = with_blank_lines if takes_one_text else as_given

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        with self.meter.running(len(text_input_list)):
            answers = self._answers(list(text_input_list))
        return [as_prediction(answer) for answer in answers]

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        if self._takes_a_list:
            super().settle(inputs)

    def _signature(self, answer: object) -> Signature:
        return [as_prediction(answer).answer]

    def _ask(self, inputs: list[ModelInput]) -> object:
        pairs = [(question, self.as_context(context)) for question, context in map(tuple, inputs)]
        if self._takes_a_list:
            return self.function(pairs)
        if self._takes_keywords:
            return [awaited(self.function(question=question, context=context)) for question, context in pairs]
        return [awaited(self.function(*pair)) for pair in pairs]


def as_prediction(answer: object) -> Prediction:
    if isinstance(answer, list) and answer and isinstance(answer[0], Mapping):  # A pipeline lists the best first.
        answer = answer[0]
    if isinstance(answer, Mapping) and "answer" in answer:
        answer = answer["answer"]
    if isinstance(answer, Prediction):
        return answer
    if answer is not None and not isinstance(answer, str):
        raise ProbeError(
            f"The model answered {str(answer)[:60]!r}, and a question-answering attack needs the answer as text. "
            "For a classifier, use a recipe such as probe-char."
        )
    return Prediction((((answer or "").strip(), 1.0),))


class ReaderEnsemble(Reader):
    """Averages its members' distributions over answers. Its passes are the sum of theirs."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        if not readers or not all(isinstance(reader, Reader) for reader in readers):
            raise ProbeError("An ensemble needs a list of readers, from load_victim or CallableReader.")
        super().__init__([reader.model for reader in readers])
        self.readers = list(readers)

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        for reader in self.readers:
            reader.settle(inputs)

    @property
    def answer_form(self) -> StoredForm | None:
        return next((reader.answer_form for reader in self.readers if reader.answer_form), None)

    def adopt(self, answer_form: StoredForm | None) -> None:
        for reader in self.readers:
            reader.adopt(answer_form)

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        votes = []
        for reader in self.readers:
            before = replace(reader.meter)
            votes.append(reader.ask(text_input_list))
            self.meter.passes += reader.meter.passes - before.passes
            self.meter.seconds += reader.meter.seconds - before.seconds
        return [_averaged(row) for row in zip(*votes, strict=True)]


def _averaged(votes: Sequence[Prediction]) -> Prediction:
    pooled = Prediction.pooled([(text, p / len(votes)) for vote in votes for text, p in vote.alternatives])
    starts = tuple((start, p / len(votes)) for vote in votes for start, p in vote.start_probabilities)
    return replace(pooled, start_probabilities=starts)
