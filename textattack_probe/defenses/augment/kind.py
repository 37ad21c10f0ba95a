"""`defend augment`."""

from textattack_probe.defenses.augment.distracted import with_distractors
from textattack_probe.defenses.kind import DefenseKind, Materials
from textattack_probe.defenses.training.retraining import augment, check_trainable
from textattack_probe.errors import ProbeError
from textattack_probe.options import DefendOptions
from textattack_probe.tasks import Task
from textattack_probe.victims.base import Victim
from textattack_probe.victims.reader import Reader


class Augment(DefenseKind):
    name = "augment"
    options = exclusive = ("attack", "from_run", "distractors")
    learns_from_failed_attacks = True

    def retrains(self, options: DefendOptions) -> bool:
        return True

    def default_attacks(self, task: Task, options: DefendOptions) -> list[str]:
        return [] if options.distractors else [task.training_attack]

    def check(self, victim: Victim, options: DefendOptions) -> None:
        check_trainable(victim, self.name)
        if options.distractors and not isinstance(victim, Reader):
            raise ProbeError("--distractors is for question-answering models, and this is a classifier.")

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        rows, schedule = materials.attacked, materials.schedule
        if options.distractors:
            rows = with_distractors(materials.sample, options.distractors, schedule.seed)
            if not any(row.copies for row in rows):
                raise ProbeError("No distractor could be written for any of the training questions.")
        return augment(victim, rows, schedule)
