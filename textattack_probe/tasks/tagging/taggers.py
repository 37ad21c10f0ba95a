"""The victims that mark spans: a checkpoint, a function or pipeline, and an endpoint."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textattack.models.wrappers import HuggingFaceModelWrapper
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.models.adapters import network_of
from textattack_probe.tasks.tagging import TAGGING
from textattack_probe.tasks.tagging.entities import Entities, Entity
from textattack_probe.tasks.tagging.spans import Scored, joined, listed_spans, read_span, read_spans
from textattack_probe.tasks.tagging.type_names import is_same_type, split_tag
from textattack_probe.text.spans import Columns, Span
from textattack_probe.victims.adapt import check_task, is_network, is_pair
from textattack_probe.victims.answers import one_for_each
from textattack_probe.victims.base import ModelInput, StoredForm, Victim
from textattack_probe.victims.black_box import FunctionBox, Signature, awaited
from textattack_probe.victims.local.heads import check_trained
from textattack_probe.victims.local.network import accepted, place, run_batches, window_of
from textattack_probe.victims.local.pipelines import is_pipeline
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.victims import Remote

HEAD = "ForTokenClassification"


@dataclass(frozen=True, slots=True)
class Tagged:
    """A tagger's answer: the text with its spans, and the tagger's confidence in each of them."""

    entities: Entities
    scores: tuple[float, ...]

    @property
    def signature(self) -> list[str | float]:
        return [*(f"{span.start}-{span.end} {span.label}" for span in self.entities.spans), *self.scores]


class Tagger(Victim):
    """A victim that returns a `Tagged` for each text."""

    model_task = TAGGING
    types: Sequence[str] | None = None  # Those that it can give, if they are known without asking it.
    detect: str | None = None  # The one type whose spans are kept.

    @abstractmethod
    def _spans(self, texts: list[str]) -> list[list[Scored]]:
        """Return each text's spans, or its tagged pieces."""

    def __call__(self, text_input_list: Sequence[ModelInput]) -> list[Tagged]:
        texts = [text for text in text_input_list if isinstance(text, str)]
        if len(texts) < len(text_input_list):
            raise ProbeError("A tagger reads one text, and these are pairs. Name one with --text-column.")
        answers = []
        for text, pieces in zip(texts, self._spans(texts), strict=True):
            scores = dict(joined(pieces, text))
            entities = Entities(text, (one for one in scores if is_same_type(one.label, self.detect or one.label)))
            answers.append(Tagged(entities, tuple(scores[span] for span in entities.spans)))
        return answers


class TransformerTagger(Tagger):
    """A token-classification network. As in Transformers' pipeline, each word piece has its own tag, and the rest of a
    long text is cut off.
    """

    model: PreTrainedModel

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        if not tokenizer.is_fast:
            raise ProbeError("A tagger's spans need a fast tokenizer, which gives offsets. Give one, or a function.")
        check_trained(network_of(model), HEAD, "tagger")
        place(model)
        super().__init__(model)
        self.tokenizer, self.window, self.types = tokenizer, window_of(model, tokenizer), _types_of(model)

    @property
    def answer_form(self) -> StoredForm:
        return {"description": "a tag for each word piece (give your pipeline to test its aggregation_strategy)"}

    def _spans(self, texts: list[str]) -> list[list[Scored]]:
        rows = [
            self.tokenizer(text, truncation=True, max_length=self.window, return_offsets_mapping=True) for text in texts
        ]
        offsets = [row.pop("offset_mapping") for row in rows]
        outputs = run_batches(self.model, self.tokenizer, self.meter, [accepted(self.model, row) for row in rows])
        spans = []
        for text, places, (batch, row) in zip(texts, offsets, outputs, strict=True):
            scores, classes = batch["logits"][row, : len(places)].float().softmax(-1).max(-1)
            if scores.isnan().any():
                raise ProbeError("The model's scores are not all numbers.")
            tags = (self.model.config.id2label[number] for number in classes.tolist())
            pieces = (Entity(start, end, tag).trimmed(text) for (start, end), tag in zip(places, tags, strict=True))
            spans.append(list(zip(pieces, scores.tolist(), strict=True)))
        return spans

    def unseen(self, columns: Columns) -> list[Span]:
        return _cut_off(self.tokenizer, self.window, columns)


class CallableTagger(FunctionBox, Tagger):
    """A function, a Transformers pipeline or a spaCy model. It may take a list of texts, or one text."""

    _takes_lists: bool | None = None

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(getattr(function, "model", function))
        self.function = function
        if is_pipeline(function):
            self.tokenizer, self.types = function.tokenizer, _types_of(function.model)

    def _spans(self, texts: list[str]) -> list[list[Scored]]:
        with self.meter.running(len(texts)):
            answers = self._answers(list(texts))
        return [_read(answer, text) for answer, text in zip(answers, texts, strict=True)]

    def _signature(self, answer: object) -> Signature:
        return _signature(answer)

    def _ask(self, inputs: list[ModelInput]) -> object:
        if self._takes_lists is None:
            self._takes_lists = self._learn_its_form(inputs[0])
        if self._takes_lists:
            return self.function(inputs)
        return [listed_spans(awaited(self.function(text))) for text in inputs]

    def _learn_its_form(self, text: ModelInput) -> bool:
        """Return whether it takes lists."""
        try:
            _signature(one_for_each(awaited(self.function([text])), [text])[0])
        except Exception as with_a_list:  # The user's function may raise anything.
            try:
                _signature(awaited(self.function(text)))
            except Exception as error:
                raise ProbeError(
                    f"The tagger gives no spans for a list of texts ({describe_error(with_a_list)}), nor for one text "
                    f"({describe_error(error)})."
                ) from error
            return False
        return True

    def unseen(self, columns: Columns) -> list[Span]:
        if not is_pipeline(self.function) or "tokenizer_params" in self.function._preprocess_params:
            return []  # With a stride, a pipeline reads all of a text.
        return _cut_off(self.tokenizer, self.tokenizer.model_max_length, columns)


class EndpointTagger(Remote, Tagger):
    """An endpoint may answer in any way that a function may."""

    def __init__(self, service: Endpoint) -> None:
        super().__init__(service)
        self.service = service
        service.answers_are_lists = True

    def _spans(self, texts: list[str]) -> list[list[Scored]]:
        with self.meter.running(len(texts)):
            answers = self._answers(list(texts))
        with self._reading(texts):
            advice = " If the spans are further inside the reply, give the way to them with --answer-path."
            return [_read(answer, text, advice) for answer, text in zip(answers, texts, strict=True)]

    def _signature(self, answer: object) -> Signature:
        return _signature(answer)


def has_tagging_head(model: object) -> bool:
    network = model[0] if is_pair(model) else model.model if is_pipeline(model) else None
    return HEAD in type(network_of(network)).__name__


def as_tagger(model: object) -> Tagger:
    """Return a victim for whatever marks spans, and refuse a model of another task."""
    check_task(model, TAGGING)
    if isinstance(model, Tagger):
        return model
    if isinstance(model, Endpoint):
        return EndpointTagger(model)
    if isinstance(model, HuggingFaceModelWrapper) and type(model) is HuggingFaceModelWrapper:
        model = model.model, model.tokenizer
    if (is_pair(model) or is_pipeline(model)) and not has_tagging_head(model):
        network = model[0] if is_pair(model) else getattr(model, "model", None)
        raise ProbeError(
            f"This model is a {type(network).__name__}, and a tagger is needed here. Give a checkpoint that was "
            "fine-tuned for token classification, or a function that returns spans."
        )
    if is_pair(model):
        return TransformerTagger(*model)
    if is_network(model) or not callable(model):
        raise ProbeError(
            f"A {type(model).__name__} cannot be asked for a text's spans. Give a function that returns them, a "
            "pipeline, or the pair (model, tokenizer)."
        )
    return CallableTagger(model)


def _read(answer: object, text: str, advice: str = "") -> list[Scored]:
    try:
        return read_spans(answer, text)
    except ProbeError as error:
        raise ProbeError(f"The tagger's answer cannot be read. {error}{advice}") from None


def _signature(answer: object) -> Signature:
    return [str(entity) for entity in sorted(read_span(span)[0] for span in listed_spans(answer))]


def _types_of(model: PreTrainedModel) -> list[str]:
    tags = list(map(str, model.config.id2label.values()))
    if "O" not in tags:
        raise ProbeError(
            f"The model's tags are {', '.join(tags[:10])}, and none is O, for a word outside any entity. Name them in "
            "id2label in its config, or give a function that returns spans."
        )
    return list(dict.fromkeys(split_tag(tag)[1] for tag in tags if tag != "O"))


def _cut_off(tokenizer: PreTrainedTokenizerBase, window: int, columns: Columns) -> list[Span]:
    hidden = []
    for column, text in columns.items():
        if tokenizer.is_fast and len(tokenizer(text, verbose=False)["input_ids"]) > window:
            row = tokenizer(text, truncation=True, max_length=window, return_offsets_mapping=True)
            seen = [(start, end) for start, end in row["offset_mapping"] if start < end]
            hidden += [Span(column, 0, seen[0][0]), Span(column, seen[-1][1], len(text))]
    return [span for span in hidden if span.read(columns).strip()]
