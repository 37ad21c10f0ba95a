"""Which of a threat's remedies a given model can take."""

from collections.abc import Collection
from pathlib import Path

from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import without_decision
from textattack_probe.defenses.folders import ACCOUNT, is_defended
from textattack_probe.defenses.registry import KINDS
from textattack_probe.defenses.training.estimators import can_refit, word_vectorizers
from textattack_probe.defenses.training.retraining import is_trainable
from textattack_probe.runs.plan import AUGMENT, LETTERS
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier


def suitable(remedies: Collection[str], victim: Victim) -> list[str]:
    """Return those that suit the victim, in the order in which they are applied: retraining, and then the layers."""
    model = without_decision(victim)
    folder = Path(model.origin).expanduser() if model.origin and is_defended(model.origin) else None
    abstains = isinstance(model, Classifier) and model.abstain_class is not None
    if abstains or (folder and (folder / ACCOUNT).exists()):  # `defend auto` has tried them all already.
        return []
    present = {type(layer) for layer in layers_of(model)[1]}
    is_bare = not present and not folder
    suits = {
        LETTERS: is_bare and bool(word_vectorizers(model)),
        AUGMENT: is_bare and (is_trainable(model) or can_refit(model)),
        **{name: kind.wrapper not in present and kind.suits(victim) for name, kind in KINDS.items() if kind.wrapper},
    }
    return [name for name in suits if suits[name] and name in remedies]
