"""`defend abstain`."""

from pathlib import Path

from textattack_probe.defenses.abstain.training import add_abstention
from textattack_probe.defenses.abstain.wrapper import AbstainDefense
from textattack_probe.defenses.base import Defense, layers_of
from textattack_probe.defenses.explicit.wrapper import ExplicitDefense
from textattack_probe.defenses.kind import DefenseKind, Materials, warn_if_seen
from textattack_probe.defenses.training.retraining import check_trainable
from textattack_probe.errors import ProbeError
from textattack_probe.options import DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.tasks import Task
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier


class Abstain(DefenseKind):
    name = "abstain"
    gloss = "declines texts that look attacked"
    options = ("attack", "from_run", "calibrate_on")
    exclusive = ("attack", "from_run")
    wrapper = AbstainDefense

    def retrains(self, options: DefendOptions) -> bool:
        return True

    def calibrates(self, options: DefendOptions) -> bool:
        return True

    def default_attacks(self, task: Task, options: DefendOptions) -> list[str]:
        # It must notice tampering, whatever that does to the meaning.
        return ["probe-char^preserve_meaning=False"]

    def check(self, victim: Victim, options: DefendOptions) -> None:
        if not isinstance(victim, Classifier):
            raise ProbeError("abstain defends a classifier. For a question-answering model, use rerank or augment.")
        if victim.multi_label:
            raise ProbeError(
                "abstain adds a class, which a multi-label model has no place for. Use explicit or augment."
            )
        check_trainable(victim, self.name)
        if not all(isinstance(layer, ExplicitDefense) for layer in layers_of(victim)[1]):
            raise ProbeError("abstain goes inside restore. Run it on the model as it was before, and restore after it.")

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        assert isinstance(victim, Classifier) and options.max_abstention is not None
        warn_if_seen(victim, options, materials)
        rows, held, unseen = materials.attacked, materials.held, options.calibrate_on is not None
        return add_abstention(victim, rows, held, options.max_abstention, materials.schedule, options.language, unseen)

    def load(self, inner: Victim, entry: Fields, files: Path) -> Defense:
        return AbstainDefense(inner, entry["threshold"])
