"""The adversarial texts that a defense is trained on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from textattack_probe.api.running import attack_all
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.kind import DefenseKind
from textattack_probe.defenses.training.retraining import Attacked
from textattack_probe.engine.inputs import Inputs, is_name
from textattack_probe.engine.planning import audit_plan
from textattack_probe.engine.request import Cluster, Request
from textattack_probe.engine.runner import AttackRunner
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.errors import ProbeError
from textattack_probe.report.terminal import say
from textattack_probe.runs.store import Run
from textattack_probe.tasks import TASKS


class TrainingTexts:
    """From an earlier run, or else from attacks on a sample. A bad run or recipe is refused at once."""

    def __init__(
        self,
        kind: DefenseKind,
        request: Request,
        inputs: Inputs,
        attacks: Sequence[str],
        run: Run | None,
        attacks_by_default: bool,
    ) -> None:
        self.kind, self.victim, self.plan = kind, inputs.victim, None
        self.sample = draw_sample(inputs.dataset.examples, request.size, request.seed)
        self.rows = self._attacked(run, inputs.dataset.examples)[: request.size] if run else []
        if not run and attacks_by_default and (default := kind.attack(TASKS[inputs.dataset.task])):
            plan = audit_plan(request, inputs, self.sample, attacks or [default])
            self.plan = replace(plan, in_memory=not is_name(request.model))
            AttackRunner(self.plan, self.victim)

    def find(self, work: Path, cluster: Cluster) -> list[Attacked]:
        rows = self.rows
        if self.plan:
            rows = self._attacked(
                attack_all(self.plan, self.victim, self.sample, work / "attacks", cluster), self.sample
            )
        if rows:
            copies = sum(len(row.copies) for row in rows)
            say(f"{len(rows)} rows gave {copies} adversarial copies. Training.", error=True)
        return rows

    def _attacked(self, run: Run, examples: Iterable[Example]) -> list[Attacked]:
        """The run's rows that are training rows, in an order that does not depend on how the run went."""
        copies: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
        for result in run.results():
            own = copies[tuple(result.original.values())]
            wanted = result.status == "succeeded" or self.kind.learns_from_failed_attacks
            if wanted and result.perturbed != result.original:
                own.add(tuple(result.perturbed.values()))
        known = [example for example in examples if example.texts in copies]
        rows = [Attacked(row, sorted(copies[row.texts])) for row in draw_sample(known, len(known), run.plan.seed)]
        if not any(row.copies for row in rows):
            raise ProbeError(
                f"{run.folder} holds no adversarial text for any of the training rows. Attack those rows, and not a "
                "test set, with a recipe that succeeds on them."
            )
        return rows
