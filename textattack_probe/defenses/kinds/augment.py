"""`defend augment`."""

from textattack_probe.defenses.kinds.base import DefenseKind, Materials, Options
from textattack_probe.defenses.retraining import augment, check_trainable
from textattack_probe.tasks import Task
from textattack_probe.victims.base import Victim


class Augment(DefenseKind):
    name = "augment"
    flags = ("--attack", "--from-run")
    retrains = learns_from_failed_attacks = True

    def attack(self, task: Task) -> str:
        return task.training_attack

    def check(self, victim: Victim, options: Options) -> None:
        check_trainable(victim, self.name)

    def build(self, victim: Victim, options: Options, materials: Materials) -> Victim:
        return augment(victim, materials.attacked, materials.schedule)
