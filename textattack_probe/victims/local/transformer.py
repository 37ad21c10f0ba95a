"""Hugging Face sequence classifiers, with a view inside for the white-box rankings."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from threading import Lock

import torch
from transformers import BatchEncoding, PreTrainedModel, PreTrainedTokenizerBase

from textattack_probe.errors import ProbeError
from textattack_probe.models.kernels import FastLinear
from textattack_probe.models.pretrained import quiet_transformers
from textattack_probe.text.labels import ABSTAIN, abstain_class, class_names, label_key
from textattack_probe.text.spans import Span
from textattack_probe.utils.validation import check_flag
from textattack_probe.victims.base import Meter, ModelInput, model_input
from textattack_probe.victims.classifier import Classifier, Objective, Trace
from textattack_probe.victims.local.heads import check_classifier_head
from textattack_probe.victims.local.network import (
    Encoded,
    accepted,
    as_batch,
    leaving_no_hooks,
    place,
    row_key,
    run_batches,
    window_of,
    without_dropout,
)

_TRIAL_TEXT = "The film was good and the cast was not."
# A fast tokenizer raises if one thread sets its truncation while another encodes.
_TOKENIZING = Lock()


class TransformerClassifier(Classifier):
    """A Hugging Face sequence classifier, padded to the batch and not to its whole window.

    The model is shared, not copied. It is evaluated without dropout and left in the mode it was found in.

    Args:
        model: A model with a sequence-classification head.
        tokenizer: Its tokenizer. White-box rankings need a fast one, for its offsets.
        labels: The class names, in order, if not those in the model's config.
        multi_label: Whether each label has a sigmoid of its own. By default the config's `problem_type` tells.
    """

    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        *,
        labels: Sequence[str] | None = None,
        multi_label: bool | None = None,
    ) -> None:
        check_classifier_head(model)
        check_flag("multi_label", multi_label, optional=True)
        config = model.config
        sigmoid = config.problem_type == "multi_label_classification" if multi_label is None else multi_label
        if (config.num_labels == 1 and not sigmoid) or (config.problem_type == "regression" and multi_label is None):
            raise ProbeError(
                f"{model.name_or_path!r} is a regression model, and this attack needs a classifier. If its outputs go "
                "through a sigmoid, give multi_label=True or --multi-label. Or wrap it in a function."
            )
        if labels is not None and abstain_class(class_names(config)) == len(labels):
            labels = [*labels, ABSTAIN]
        super().__init__(model, (class_names(config) or ["0", "1"]) if labels is None else labels)
        if len(self.labels or ()) != max(config.num_labels, 2):
            raise ProbeError(f"{len(self.labels or ())} labels were given for a model of {config.num_labels} classes.")
        self.model: PreTrainedModel = model
        self.tokenizer, self.multi_label = tokenizer, sigmoid and config.num_labels > 1
        self.window = window_of(model, tokenizer)
        place(model)

    @cached_property
    def white_box(self) -> bool:  # type: ignore[override]
        """Families differ in whether they show attention over the tokens, and gradients through it, so it is tried."""
        meter, self.meter = self.meter, Meter()
        try:
            trace = self.trace({"text": _TRIAL_TEXT}, lambda logits: logits[:, -1])
        except Exception:  # Each family fails in its own way.
            return False
        finally:
            self.meter = meter
        return bool(trace.embedding_gradient.isfinite().all() and trace.attention_times_gradient.isfinite().all())

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        outputs = run_batches(self.model, self.tokenizer, self.meter, [self.encode(text) for text in text_input_list])
        rows = [output["logits"][place] for output, place in outputs]
        if any(row.dim() != 1 for row in rows):
            raise ProbeError(f"{type(self.model).__name__} scores each token, and a classifier scores the whole text.")
        logits = _two_or_more(torch.stack(rows)).double()
        if not logits.isfinite().all():
            raise ProbeError("The model's scores are not all numbers. If it runs in half precision, try float32.")
        return logits.sigmoid() if self.multi_label else logits.softmax(-1)

    def class_named(self, name: object) -> int | None:
        """A model with one output has a name only for class 1."""
        names = list(self.model.config.id2label.values())
        return 1 if len(names) == 1 and label_key(name) == label_key(names[0]) else super().class_named(name)

    def _encode(self, text: ModelInput, **options: bool) -> BatchEncoding:
        texts = (text,) if isinstance(text, str) else tuple(text)
        if len(texts) > 2:
            raise ProbeError(f"A classifier takes one text or a pair, and this example has {len(texts)} columns.")
        # As a batch of one, because a single call would drop an empty second text.
        with _TOKENIZING:
            encoded = self.tokenizer(*([one] for one in texts), truncation=True, max_length=self.window, **options)
        if not encoded["input_ids"][0] and self.tokenizer.eos_token:  # GPT-2 adds no token to an empty text.
            return self._encode(self.tokenizer.eos_token, **options)
        return encoded

    def encode(self, text: ModelInput) -> Encoded:
        return accepted(self.model, {name: rows[0] for name, rows in self._encode(text).items()})

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return [row_key(self.encode(text)) for text in inputs]

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        with quiet_transformers():
            self.tokenizer("", add_special_tokens=False)  # This clears the truncation that the last call set.
        return [
            one.ids for one in self.tokenizer.backend_tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        ]

    def embed(self, ids: Sequence[int]) -> torch.Tensor:
        table: torch.Tensor = self.model.get_input_embeddings().weight
        return table.detach()[list(ids)].float().cpu()

    def _token_spans(self, columns: Mapping[str, str]) -> list[Span | None]:
        encoded, names = self._encode(model_input(columns), return_offsets_mapping=True), list(columns)
        return [
            None if side is None else Span(names[side], start, end)
            for side, (start, end) in zip(encoded.sequence_ids(0), encoded["offset_mapping"][0], strict=True)
        ]

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        if not self.tokenizer.is_fast or len(tokens := self._token_spans(columns)) < self.window:
            return []
        hidden = []
        for column, text in columns.items():
            seen = [token for token in tokens if token and token.column == column] or [Span(column, 0, 0)]
            hidden += [Span(column, 0, seen[0].start), Span(column, seen[-1].end, len(text))]
        return [span for span in hidden if span.read(columns).strip()]

    def trace(
        self, columns: Mapping[str, str], objective: Objective | None = None, scales: Sequence[float] = (1.0,)
    ) -> Trace:
        tokens = self._token_spans(columns)
        weights = [[scale if token else 1.0 for token in tokens] for scale in scales]
        return self._trace(model_input(columns), tokens, objective, weights)

    def _trace(
        self, text: ModelInput, tokens: list[Span | None], objective: Objective | None, weights: list[list[float]]
    ) -> Trace:
        model, config = self.model, self.model.config
        seen: list[torch.Tensor] = []

        def record(_module: object, _ids: object, embeddings: torch.Tensor) -> torch.Tensor | None:
            if seen:  # An encoder-decoder model may embed the decoder's input with the same layer.
                return None
            scaled = embeddings.detach() * embeddings.new_tensor(weights)[..., None]
            seen.extend([embeddings[0].detach(), scaled.requires_grad_()])
            return scaled.clone()  # Some models add the positions in place.

        layer = (model.get_encoder() if config.is_encoder_decoder else model).get_input_embeddings()
        passes = len(weights) * (3 if objective else 1)
        with self._open(gradients=bool(objective)), layer.register_forward_hook(record), self.meter.running(passes):
            batch = as_batch([self.encode(text)] * len(weights), 0, model.device)
            output = model(**batch, output_attentions=True, return_dict=True)
            maps = [m for m in output.get("attentions") or output.get("encoder_attentions") or () if m is not None]
            if not maps or maps[0].shape[-2:] != (len(tokens), len(tokens)):
                raise ProbeError(f"{type(model).__name__} does not show its attention. Use ranking='leave-one-out'.")
            embedding_gradient, products = torch.zeros_like(seen[0]), torch.zeros(len(tokens))
            if objective:
                logits = _two_or_more(output.logits)[:, : self.abstain_class]
                first, *rest = torch.autograd.grad(objective(logits).sum(), [seen[1], *maps])
                embedding_gradient = first.mean(0)
                for weight, gradient in zip(maps, rest, strict=True):
                    products += (weight.detach() * gradient).float().sum((0, 1, 2)).cpu()
        attention = torch.stack([weight.detach()[-1].float().mean(0).cpu() for weight in maps])
        first_token = self.tokenizer.cls_token_id == int(batch["input_ids"][0, 0]) and not config.is_encoder_decoder
        classified = 0 if first_token else len(tokens) - 1
        return Trace(tokens, classified, seen[0].float().cpu(), attention, embedding_gradient.float().cpu(), products)

    @contextmanager
    def _open(self, *, gradients: bool) -> Iterator[None]:
        """Switch to the attention code that returns its weights; the fused kernels never form them."""
        config = self.model.config
        kernel, config._attn_implementation = config._attn_implementation, "eager"
        try:
            with quiet_transformers(), without_dropout(self.model), torch.inference_mode(False):  # noqa: SIM117
                with torch.set_grad_enabled(gradients), FastLinear(), leaving_no_hooks(self.model):
                    yield
        finally:
            config._attn_implementation = kernel

    def get_grad(self, text_input: ModelInput) -> dict[str, object]:
        """The loss's gradient at the embeddings, for TextAttack's own gradient searches."""
        ids = self.encode(text_input)["input_ids"]
        trace = self._trace(text_input, [None] * len(ids), lambda z: -z.log_softmax(-1).amax(-1), [[1.0] * len(ids)])
        return {"ids": torch.tensor([ids]), "gradient": trace.embedding_gradient.numpy()}

    def _tokenize(self, inputs: Sequence[ModelInput]) -> list[list[str]]:
        return [self.tokenizer.convert_ids_to_tokens(self.encode(text)["input_ids"]) for text in inputs]


def _two_or_more(logits: torch.Tensor) -> torch.Tensor:
    """A single sigmoid output as the logits of two classes."""
    return torch.cat([torch.zeros_like(logits), logits], -1) if logits.shape[-1] == 1 else logits
