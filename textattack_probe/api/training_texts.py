"""The adversarial texts that a defense is trained on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from textattack_probe.api.running import ActiveRun
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.training.retraining import Attacked
from textattack_probe.engine.cascade import Runner
from textattack_probe.engine.choosing import choose_recipes
from textattack_probe.engine.inputs import Inputs
from textattack_probe.engine.planning import plan_run
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.errors import ProbeError
from textattack_probe.options import CheckOptions
from textattack_probe.report.terminal import say
from textattack_probe.runs.store import Run


class TrainingTexts:
    """From an earlier run, or else from attacks on a sample. A bad run or recipe is refused at once."""

    def __init__(
        self, options: CheckOptions, inputs: Inputs, recipes: Sequence[str], run: Run | None, *, keeps_failed: bool
    ) -> None:
        self._options, self._victim, self._keeps_failed = options, inputs.victim, keeps_failed
        self.sample = draw_sample(inputs.dataset.examples, options.n or 0, options.seed or 0)
        self._rows = self._attacked(run, inputs.dataset.examples)[: options.n] if run else []
        self._plan = None
        if recipes and not run:
            self._plan = plan_run(options, inputs, choose_recipes(options, inputs, self.sample, recipes), self.sample)
            Runner(self._plan, self._victim)

    def find(self, work: Path) -> list[Attacked]:
        rows = self._rows
        if self._plan:
            active = ActiveRun(self._plan, self._victim, self.sample, work / "attacks", self._options)
            rows = self._attacked(active.attack(self.sample), self.sample)
        if rows:
            copies = sum(len(row.copies) for row in rows)
            say(f"{len(rows)} rows gave {copies} adversarial copies. Training.", error=True)
        return rows

    def _attacked(self, run: Run, examples: Iterable[Example]) -> list[Attacked]:
        """The run's rows that are training rows, in an order that does not depend on how the run went."""
        copies: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
        for result in run.results():
            own = copies[tuple(result.original.values())]
            wanted = result.status == "succeeded" or self._keeps_failed
            if wanted and result.perturbed != result.original:
                own.add(tuple(result.perturbed.values()))
        known = [example for example in examples if example.texts in copies]
        rows = [
            Attacked(row, sorted(copies[row.texts])) for row in draw_sample(known, len(known), run.plan.sample.seed)
        ]
        if not any(row.copies for row in rows):
            raise ProbeError(
                f"{run.folder} holds no adversarial text for any of the training rows. Attack those rows, and not a "
                "test set, with a recipe that succeeds on them."
            )
        return rows
