"""What `defend auto` tried, what it kept and what that costs. The folder keeps this as `auto.json`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textattack_probe.api.auto.judge import Change, Clean
from textattack_probe.api.auto.rows import Split
from textattack_probe.runs.plan import AUGMENT, LETTERS
from textattack_probe.tasks import Task
from textattack_probe.utils.counting import listed

_MODELS = {LETTERS: "a model on runs of letters", AUGMENT: "retraining on adversarial copies"}


@dataclass(frozen=True, slots=True)
class Step:
    remedy: str
    kept: bool | None  # None if it could not be tried.
    finding: str


@dataclass(frozen=True, slots=True)
class Account:
    threats: list[str]
    without_remedy: list[str]  # The threats that did harm too, and that no defense for this model is made for.
    attacked_rows: int
    has_stand_in: bool  # Whether the figures are of pipelines that were fitted without the rows held apart.
    steps: list[Step]
    costs: list[str]

    @property
    def is_retrained(self) -> bool:
        return any(step.kept and step.remedy in _MODELS for step in self.steps)

    def lines(self) -> Iterator[str]:
        yield f"Against {listed(self.threats)}, on {self.attacked_rows} rows that were held apart:"
        for step in self.steps:
            verdict = {True: "Kept", False: "Left out", None: "Could not try"}[step.kept]
            yield f"  {verdict} {in_words(step.remedy)}. {step.finding}"
        if self.has_stand_in:
            yield "The model was trained on those rows, so the figures are of pipelines that were fitted without them."
        if self.without_remedy:
            yield f"No defense for this model is made for {listed(self.without_remedy)}."
        if any(step.kept for step in self.steps):
            yield "What that costs:"
            yield from (f"  {cost}" for cost in self.costs)
        else:
            yield "Nothing was kept, so the folder holds the model as it was."


def in_words(remedy: str) -> str:
    return _MODELS.get(remedy, remedy)


def gains_in_words(remedy: str, task: Task, changes: Sequence[Change]) -> str:
    """A new model was attacked afresh, and a layer was only given the texts that were found without it."""
    if not changes:
        return "No attack that it is made for fooled the model."
    rises = listed([f"from {one.before:.0%} to {one.after:.0%} under {one.threat}" for one in changes])
    where = "" if remedy in _MODELS else " on the texts that fooled the model"
    return f"{task.score_name}{where} goes {rises}."


def costs_in_words(
    task: Task, split: Split, before: Clean, after: Clean, penalties: int, seconds: Sequence[float]
) -> list[str]:
    costs = [f"{task.score_name} on {len(split.judged)} clean rows goes from {before.score:.1%} to {after.score:.1%}."]
    if split.harmless:
        costs.append(
            f"False alarms go from {before.false_alarms} to {after.false_alarms} of the {len(split.harmless)} harmless "
            "rows that it was calibrated on."
        )
    if split.harmless and penalties:
        rise = (after.false_alarms - before.false_alarms + penalties) / len(split.harmless)
        costs.append(f"Its penalties were fitted to those rows, so expect a rise of up to {rise:.1%} on new texts.")
    return [*costs, f"A text takes {1000 * seconds[1]:.1f} ms, and took {1000 * seconds[0]:.1f} ms."]
