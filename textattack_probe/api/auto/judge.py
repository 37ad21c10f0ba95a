"""Measures a model on given rows, under a run's threats and decision rule."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from scipy.stats import fisher_exact

from textattack_probe.api.auto.rows import Split
from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.decision import decided
from textattack_probe.engine.cascade import Runner
from textattack_probe.engine.execution.flight import in_flight, lanes_for
from textattack_probe.engine.inference import ask_each
from textattack_probe.engine.jobs import Job, by_family
from textattack_probe.metrics.summary import Summary
from textattack_probe.options import DefendOptions, Limits
from textattack_probe.report.progress import progress
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Result
from textattack_probe.utils.seeding import seeded
from textattack_probe.victims.base import Victim

_TRICKS_REPLAYED = 3
_SIGNIFICANT = 0.05


@dataclass(frozen=True, slots=True)
class Clean:
    """What a model does with the clean rows that are held apart."""

    score: float
    false_alarms: int


@dataclass(frozen=True, slots=True)
class Change:
    """A score under one threat, before and after a remedy. `gain` is its rise as a share of all attacked rows."""

    threat: str
    before: float
    after: float
    gain: float


class Judge:
    """Each model that it is given is without `--detect` and `--threshold`, which it applies."""

    def __init__(self, plan: Plan, options: DefendOptions, train: Rows) -> None:
        self._plan = replace(plan, data=replace(plan.data, columns=train.input_columns, labelled=True))
        self._options, self._train = options, train
        self.max_seconds = plan.limits.max_seconds

    def decided(self, model: Victim) -> Victim:
        return decided(model, self._options.threshold, self._options.detect)

    def scores(self, model: Victim, rows: Sequence[Example]) -> list[float]:
        """A row on which the model fails scores 0."""
        task, texts = self._plan.task_rules, [self._train.columns_of(row) for row in rows]
        outputs = ask_each(self.decided(model), texts, self.max_seconds)
        return [
            task.grade(task.predict(outputs[place]), row.truth)[0] if place in outputs else 0.0
            for place, row in enumerate(rows)
        ]

    def clean(self, model: Victim, judged: Sequence[Example], harmless: Sequence[Example]) -> Clean:
        return Clean(fmean(self.scores(model, judged)), self.scores(model, harmless).count(0))

    def attack(self, model: Victim, rows: Sequence[Example], threats: Collection[str]) -> list[Result]:
        victim = self.decided(model)
        plan = replace(self._plan, threats={name: one for name, one in self._plan.threats.items() if name in threats})
        jobs, results = [Job(row, names) for row in rows for names in by_family(list(plan.threats))], []
        with progress(0, len(rows) * len(plan.threats)) as advance:
            for result in in_flight(jobs, lambda: Runner(plan, victim).run, victim, lanes_for(plan, victim, Limits())):
                results.append(result)
                advance()
        return sorted(results, key=lambda result: (result.id, result.threat))

    def replayed(self, model: Victim, results: Sequence[Result], rows: Sequence[Example], threat: str) -> Change | None:
        """Score a model on the texts that fooled another, if there are any. Each row counts once."""
        known = {row.id: row for row in rows}
        before, after = [], []
        for result in results:
            if result.threat == threat and (fooling := fooling_texts(result)):
                before.append(fmean(fooling.values()))
                after.append(fmean(self.scores(model, [replace(known[result.id], texts=one) for one in fooling])))
        return Change(threat, fmean(before), fmean(after), (sum(after) - sum(before)) / len(rows)) if before else None

    def loss(self, model: Victim, results: Sequence[Result], rows: Sequence[Example]) -> float:
        """Return the score that a model loses to the texts that fooled another, under the threat that costs most."""
        known = {row.id: (row, score) for row, score in zip(rows, self.scores(model, rows), strict=True)}
        losses: dict[str, list[float]] = defaultdict(list)
        for result in results:
            row, clean = known[result.id]
            copies = [replace(row, texts=texts) for texts in fooling_texts(result)]
            losses[result.threat].append(clean - min([clean, *self.scores(model, copies)]))
        return max(map(fmean, losses.values()))


def fooling_texts(result: Result) -> Mapping[tuple[str, ...], float]:
    """Return the text that broke an example, and a few of the tricks that did so too, each with its score."""
    if result.status != "succeeded":
        return {}
    tricks = [trick for _, trick in sorted(result.tricks.items()) if not trick.score]
    drawn = seeded(0, result.id, result.threat).sample(tricks, min(len(tricks), _TRICKS_REPLAYED))
    return {tuple(result.perturbed.values()): result.score or 0.0} | {tuple(one.perturbed.values()): 0 for one in drawn}


def looks_seen(here: Clean, split: Split, run: Summary) -> bool:
    """Tell whether a model makes clearly fewer mistakes on the rows held apart than on the run's."""

    def is_rarer(share: float, rows: int, share_in_run: float, rows_in_run: int) -> bool:
        table = [[round(p * n), n - round(p * n)] for p, n in ((share, rows), (share_in_run, rows_in_run))]
        return bool(fisher_exact(table, alternative="less").pvalue < _SIGNIFICANT)

    if run.clean and is_rarer(1 - here.score, len(split.judged), 1 - run.clean.upper, run.clean.count):
        return True
    rows, alarms = len(split.harmless), run.false_alarms
    return bool(rows and alarms and is_rarer(here.false_alarms / rows, rows, alarms.value, alarms.count))


def compared(old: Sequence[Result], new: Sequence[Result], threat: str) -> Change:
    """Compare two models that were each attacked. An example that only the new one leaves undecided counts as lost."""
    earlier = {result.id: result for result in old if result.threat == threat}
    pairs = [(earlier[result.id], result) for result in new if result.threat == threat]
    before = fmean(0.0 if first.gap and second.gap else first.range[1] for first, second in pairs)
    after = fmean(second.range[0] for _, second in pairs)
    return Change(threat, before, after, after - before)
