"""Training on given clean and adversarial rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from transformers import PreTrainedModel

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.correcting import CorrectingDefense
from textattack_probe.defenses.training.trainer import Schedule, fine_tune, target_for, training_device
from textattack_probe.errors import ProbeError
from textattack_probe.text.answers import Answers
from textattack_probe.utils.seeding import seeded
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.local.transformer import TransformerClassifier

# A reader that learns to distrust distractors distrusts true sentences too, unless some of its old weights are kept.
_READER_KEPT = 0.3
_HELD_APART = 0.2


@dataclass(frozen=True, slots=True)
class Attacked:
    """A training example, and the adversarial texts that were found for it."""

    example: Example
    copies: list[tuple[str, ...]]


def is_held_apart(example: Example, seed: int) -> bool:
    """Whether an example is kept out of training. Its words decide, so that its repeats and copies go with it."""
    return seeded(seed, "held apart", _words(example)).random() < _HELD_APART


def without(examples: Sequence[Example], held: Sequence[Example]) -> list[Example]:
    apart = set(map(_words, held))
    return [example for example in examples if _words(example) not in apart]


def _words(example: Example) -> tuple[str, ...]:
    return tuple(" ".join(text.casefold().split()) for text in example.texts)


def is_trainable(victim: Victim) -> bool:
    core, _ = layers_of(victim)
    is_plain_classifier = isinstance(core, TransformerClassifier) and core.abstain_class is None
    return is_plain_classifier or isinstance(core, ExtractiveReader)


def check_trainable(victim: Victim, kind: str) -> None:
    training_device()
    core, layers = layers_of(victim)
    if not isinstance(core, TransformerClassifier | ExtractiveReader):
        raise ProbeError(f"{kind} changes the weights, so it needs a Hugging Face model. For a function, use restore.")
    if isinstance(core, Classifier) and core.abstain_class is not None:
        raise ProbeError(
            f"This model already has an ABSTAIN class, and training would spoil its threshold. Run {kind} on the "
            "model as it was before, and abstain last."
        )
    if any(layer.is_calibrated for layer in layers):
        raise ProbeError(
            f"This model's defense was calibrated on its scores, which training would change. Run {kind} on the "
            "model as it was before, and add that defense after it."
        )


def augment(victim: Victim, rows: Sequence[Attacked], schedule: Schedule) -> Victim:
    """Adversarial training: the copies keep their original's label or answer. The network is trained in place."""
    core, _ = layers_of(victim)
    assert isinstance(core, TransformerClassifier | ExtractiveReader)
    model: PreTrainedModel = core.model
    pairs = [(texts, row.example.truth) for row in rows for texts in (row.example.texts, *row.copies)]
    if isinstance(core, ExtractiveReader):
        answered = [(texts[0], texts[1], Answers.parse(truth).moved(texts[1])) for texts, truth in pairs]
        features = [window for question in answered for window in core.features(*question)]
        before = [weights.detach().float().cpu().clone() for weights in model.parameters()]
        fine_tune(model, features, schedule)
        for weights, old in zip(model.parameters(), before, strict=True):
            weights.data.lerp_(old.to(weights.device), _READER_KEPT)
    else:
        if core.multi_label:
            model.config.problem_type = "multi_label_classification"
        width = model.config.num_labels
        labelled = [(core.encode(as_read(victim, texts)), target_for(truth, width)) for texts, truth in pairs]
        fine_tune(model, [{**encoded, "labels": target} for encoded, target in labelled], schedule)
    return victim


def as_read(victim: Victim, texts: tuple[str, ...]) -> ModelInput:
    """What reaches the network through any correctors in front of it."""
    for layer in reversed(layers_of(victim)[1]):
        if isinstance(layer, CorrectingDefense):
            texts = tuple(map(layer.correct, texts))
    return texts[0] if len(texts) == 1 else texts
