"""Teaches a classifier the class ABSTAIN."""

import copy
from collections.abc import Sequence

import torch
from transformers import PreTrainedModel

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.abstain.wrapper import AbstainDefense
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.explicit.wrapper import ExplicitDefense
from textattack_probe.defenses.training.retraining import Attacked, as_read, without
from textattack_probe.defenses.training.trainer import SOFT_LABELS, Features, Schedule, fine_tune
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.runtime.restore.corrections import Correction, rewrite
from textattack_probe.text.changes import LETTERS, find_changes
from textattack_probe.text.labels import ABSTAIN
from textattack_probe.transformations.typos import Typos
from textattack_probe.utils.seeding import seeded
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.local.heads import head_of
from textattack_probe.victims.local.transformer import TransformerClassifier

_RANDOM_TYPOS = 2


def add_abstention(
    victim: Classifier,
    rows: Sequence[Attacked],
    held: Sequence[Example],
    max_abstention: float,
    schedule: Schedule,
    language: str = "en",
    unseen: bool = False,
) -> Classifier:
    """Set the threshold on the clean rows `held`, and train on the others. `unseen` says that they are new to it."""
    core, layers = layers_of(victim)
    assert isinstance(core, TransformerClassifier)
    kept = {example.texts for example in without([row.example for row in rows], held)}
    training = [row for row in rows if row.example.texts in kept]
    if not held or not any(row.copies for row in training):
        raise ProbeError("Too few rows: abstain needs successful attacks to train on and clean rows to hold apart.")
    labels = core.labels or []
    model = _with_abstain_class(core.model, labels)
    typos = Typos(keyboard=get_language(language).keyboard, max_candidates=4, seed=schedule.seed)
    features = [one for row in training for one in _features(victim, row, len(labels), typos)]
    fine_tune(model, features, schedule, new_head=head_of(model))
    trained, clean = TransformerClassifier(model, core.tokenizer), [example.texts for example in held]
    calibrated = (
        AbstainDefense.calibrated(trained, [as_read(victim, one) for one in texts], max_abstention)
        for texts in ([clean] if unseen else [clean, _spliced(clean)])
    )
    defended: Classifier = max(calibrated, key=lambda defense: defense.threshold)
    for layer in layers:
        assert isinstance(layer, ExplicitDefense)
        corrector = layer.corrector
        defended = ExplicitDefense(defended, corrector.lexicon, context=corrector.context, encoder=corrector.siamese)
    return defended


def _features(victim: Classifier, row: Attacked, abstain: int, typos: Typos) -> list[Features]:
    """A model is sure of its training rows and unsure of their adversarial copies. From those alone it would learn to
    decline whatever it is unsure of, as it is of many new texts. So it also gets tampered texts that it is sure of,
    and untampered ones that it is unsure of.
    """
    core, _ = layers_of(victim)
    assert isinstance(core, TransformerClassifier)
    original, certain = as_read(victim, row.example.texts), torch.eye(abstain + 1)
    targets = [(original, certain[int(row.example.truth)])]
    for texts in row.copies:
        # What is left may no longer have the row's label, so it is taught the model's own scores.
        shortened = as_read(victim, _without_attacked_words(row.example.texts, texts))
        targets.append((shortened, torch.nn.functional.pad(core([shortened])[0], (0, 1))))
    tampered = [as_read(victim, texts) for texts in (*row.copies, _mistyped(row.example.texts, typos))]
    # A corrector in front restores some copies to their original, which must not be taught as an abstention.
    targets += [(text, certain[abstain]) for text in tampered if text != original]
    return [{**core.encode(text), SOFT_LABELS: tuple(target.tolist())} for text, target in targets]


def _spliced(rows: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Half of each text with half of the next. They have no typos either, and no model has been trained on them."""

    def joined(first: str, second: str) -> str:
        head, tail = first.split(), second.split()
        return " ".join([*head[: len(head) // 2], *tail[len(tail) // 2 :]])

    return [tuple(map(joined, one, other)) for one, other in zip(rows, [*rows[1:], rows[0]], strict=True)]


def _without_attacked_words(original: tuple[str, ...], attacked: tuple[str, ...]) -> tuple[str, ...]:
    shortened = []
    for text, changed in zip(original, attacked, strict=True):
        spans = (change.old_span for change in find_changes({"": text}, {"": changed}))
        left = rewrite(text, [Correction(span.start, span.end, "") for span in spans])
        shortened.append(" ".join(left.split()) or text)
    return tuple(shortened)


def _mistyped(texts: tuple[str, ...], typos: Typos) -> tuple[str, ...]:
    generator, mistyped = seeded(typos.seed, *texts), list(texts)
    words = [(column, word) for column, text in enumerate(texts) for word in LETTERS.finditer(text)]
    words = [(column, word) for column, word in words if len(word[0]) >= typos.min_length]
    chosen = generator.sample(words, min(generator.randint(1, _RANDOM_TYPOS), len(words)))
    # From the end, so that the remaining places stay true.
    for column, word in sorted(chosen, key=lambda one: -one[1].start()):
        typo = generator.choice(typos._get_replacement_words(word[0]) or [word[0]])
        mistyped[column] = mistyped[column][: word.start()] + typo + mistyped[column][word.end() :]
    return tuple(mistyped)


def _with_abstain_class(trained: PreTrainedModel, labels: list[str]) -> PreTrainedModel:
    """A copy whose head has one more output. The others keep their weights, and the new one starts at their mean."""
    model = copy.deepcopy(trained)
    head = head_of(model)
    assert head is not None
    for name, parameter in list(head.named_parameters()):
        rows = parameter.data if len(parameter) > 1 else torch.cat([torch.zeros_like(parameter.data), parameter.data])
        setattr(head, name, torch.nn.Parameter(torch.cat([rows, rows.mean(0, keepdim=True)])))
    model.config.id2label = dict(enumerate([*labels, ABSTAIN]))
    model.config.label2id = {name: index for index, name in model.config.id2label.items()}
    model.config.problem_type = "single_label_classification"
    head.out_features = model.num_labels = len(labels) + 1
    return model
