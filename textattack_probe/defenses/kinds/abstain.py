"""`defend abstain`."""

from pathlib import Path
from typing import Any

from textattack_probe.defenses.abstain import AbstainDefense
from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.kinds.base import DefenseKind, Materials, Options
from textattack_probe.defenses.retraining import add_abstention, check_trainable
from textattack_probe.errors import ProbeError
from textattack_probe.tasks import Task
from textattack_probe.victims.base import Victim, model_input
from textattack_probe.victims.classifier import Classifier

_ROWS_TRIED = 200
_SUSPICIOUSLY_RIGHT = 0.95


class Abstain(DefenseKind):
    name = "abstain"
    flags = ("--attack", "--from-run", "--calibrate-on")
    wrapper = AbstainDefense
    retrains = calibrates = True

    def attack(self, task: Task) -> str:
        # It must notice tampering, whatever that does to the meaning.
        return "probe-char^preserve_meaning=False"

    def check(self, victim: Victim, options: Options) -> None:
        if not isinstance(victim, Classifier):
            raise ProbeError("abstain defends a classifier. For a question-answering model, use augment.")
        if victim.multi_label:
            raise ProbeError(
                "abstain adds a class, which a multi-label model has no place for. Use explicit or augment."
            )
        check_trainable(victim, self.name)

    def build(self, victim: Victim, options: Options, materials: Materials) -> Victim:
        assert isinstance(victim, Classifier)
        tried = materials.held[:_ROWS_TRIED] if options.calibrate_on is None else []
        inputs = [model_input(dict(zip("ab", row.texts, strict=False))) for row in tried]
        right = sum(int(victim([text])[0].argmax()) == row.truth for text, row in zip(inputs, tried, strict=True))
        if right > _SUSPICIOUSLY_RIGHT * len(tried):
            materials.warn(
                f"The model is right on {right} of {len(tried)} held-apart rows, so it may have been trained on them. "
                "It will then decline more new texts than --max-abstention. Give unseen rows with --calibrate-on."
            )
        return add_abstention(victim, materials.attacked, materials.held, options.max_abstention, materials.schedule)

    def load(self, inner: Victim, entry: dict[str, Any], files: Path) -> Defense:
        return AbstainDefense(inner, entry["threshold"])
