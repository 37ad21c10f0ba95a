"""A run's figures, as they go into `summary.json`. docs/metrics.md defines them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean

from textattack_probe.metrics.comparison import BETTER, WORSE, compare, scores_of, standing
from textattack_probe.metrics.defended import attacked_line, awaits_replays, clean_line
from textattack_probe.metrics.false_alarms import false_alarm_rate
from textattack_probe.metrics.gate import Condition, current_gate, verdict_of
from textattack_probe.metrics.intervals import Estimate, Score, mean_score, ranged_difference, ranged_score
from textattack_probe.metrics.outcomes import Case, Outcome, finished_cases, tally, weights_of, wrong_range
from textattack_probe.metrics.pairing import paired
from textattack_probe.metrics.warnings import run_warnings
from textattack_probe.runs.formats import FORMAT
from textattack_probe.runs.plan import CLEAN, Plan
from textattack_probe.runs.records import HARD_NEGATIVES, UNDEFENDED, WINDOW, Range, State, Window
from textattack_probe.runs.store import Run
from textattack_probe.tasks.names import CONTAINS
from textattack_probe.utils.records import KeyedRecord

_WORDS_LISTED, _CONFUSIONS_LISTED = 15, 10
DID_HARM, HELPED, TRADED, NO_DIFFERENCE = FINDINGS = (
    "did harm",
    "helped",
    "traded answers for abstentions",
    "made no clear difference",
)


@dataclass(frozen=True, slots=True)
class ThreatScore(Score):
    """The score under one threat. A classifier that can abstain has `abstained` and `wrong`, and a generative reader
    the first.
    """

    version: int | str | None
    broken: int
    held: int
    certified: int | None  # those of the held on which every admitted text was tried; None where that is not tried
    right_before: int  # examples that were not wrong already
    changed: float  # those of them that are broken; under a sampled threat, on average
    abstained: Estimate | None
    wrong: Score | None
    coverage: Estimate | None
    broken_by: dict[str, int]
    passes: float | None  # for an example that was attacked
    tricks: dict[str, Score]  # under each of its kinds alone, the most harmful first
    found: dict[str, object]  # what it learned on rows outside the sample, such as a trigger's words

    @property
    def is_mostly_undecided(self) -> bool:
        return self.undecided > 0 and 2 * self.undecided >= self.right_before

    @property
    def rank(self) -> tuple[float, float]:
        """The lowest is the weakest. A range that says little counts by its middle, so as to hide no known harm."""
        return (self.value + self.upper) / 2 if self.is_mostly_undecided else self.value, self.upper


@dataclass(frozen=True, slots=True)
class DefenseEffect(KeyedRecord):
    """On the clean texts or under one threat. `change` is the defended score minus the undefended one."""

    undefended: Score | None
    change: Estimate
    wrong_change: Estimate | None  # likewise in the share of wrong answers, where abstaining sets the two apart
    finding: str


@dataclass(frozen=True, slots=True)
class Summary(KeyedRecord):
    """Scores are from 0 to 1. `score` names them: such as accuracy, or stability if the data has no labels."""

    task: str
    model: str
    data: str
    examples: int
    complete: bool
    verdict: str | None
    gate: list[Condition]
    score: str
    headline: str  # The score that a bare `--fail-under` is for.
    weakest: str  # The threat with the lowest score, which the verdict is about.
    clean: Score | None
    clean_abstained: Estimate | None
    detect: str | None
    false_alarms: Score | None  # the share of the other rows that a detector flags
    undefended_false_alarms: Score | None
    hard_negatives: Score | None  # the share of those that it flags
    undefended_hard_negatives: Score | None
    certified_canonical: Score | None  # the share of the flagged rows that `normalize` certifies
    threats: dict[str, ThreatScore]
    figures: dict[str, dict[str, Estimate]]  # the task's own beside the score, on clean text and under each threat
    language: str | None  # None if it is not one of ours
    window: Window | None
    defense: dict[str, DefenseEffect] | None
    classes: dict[str, dict[str, Score | None]]
    confusions: list[tuple[str, str, int]]  # true class, answer and examples, under the weakest threat
    breaking_words: list[tuple[str, int]]
    errors: int
    error_messages: list[tuple[str, int]]
    warnings: list[str]
    attack_seconds: float
    format_version: int = FORMAT


def summarise(run: Run) -> Summary:
    counted, plan = finished_cases(run), run.plan
    cases = counted.cases
    false_alarms, bare = false_alarm_rate(run), run.part(UNDEFENDED)
    gate, clean = current_gate(run).conditions, clean_line(plan, "", cases)
    rows = plan.score_names
    by_class = {name: scores_of(own, plan) for name, own in counted.groups(plan).items()}
    threats = {name: _threat_score(plan, name, [case.under(name) for case in cases]) for name in plan.threats}
    weakest = min(threats, key=lambda name: (*threats[name].rank, not plan.threats[name].searched))
    return Summary(
        task=plan.task,
        model=plan.model.name,
        data=plan.data.name,
        examples=len(cases),
        complete=counted.examples == plan.sample.examples and not awaits_replays(run, cases),
        verdict=verdict_of(gate),
        gate=gate,
        score=plan.score_name,
        headline=plan.headline,
        weakest=weakest,
        clean=clean.right if plan.data.labelled else None,
        clean_abstained=_clean_abstained(plan, cases),
        detect=plan.decision.detect,
        false_alarms=false_alarms,
        undefended_false_alarms=false_alarm_rate(bare) if bare else None,
        hard_negatives=false_alarm_rate(run, HARD_NEGATIVES),
        undefended_hard_negatives=false_alarm_rate(bare, HARD_NEGATIVES) if bare else None,
        certified_canonical=_certified_canonical(cases),
        threats=threats,
        figures=_figures(plan, cases),
        language=plan.language,
        window=run.read(WINDOW, Window),
        defense=_defense(run, rows),
        classes={name: {row: scores[row] for row in rows} for name, scores in by_class.items()},
        confusions=_confusions(plan, cases, weakest),
        breaking_words=counted.breaking_words.most_common(_WORDS_LISTED),
        errors=counted.errors.total(),
        error_messages=counted.errors.most_common(5),
        warnings=list(run_warnings(run, counted, false_alarms, has_gate=bool(gate))),
        attack_seconds=math.fsum(outcome.seconds for case in cases for outcome in case.outcomes.values()),
    )


def _threat_score(plan: Plan, name: str, outcomes: Sequence[Outcome]) -> ThreatScore:
    score = ranged_score([outcome.range for outcome in outcomes], weights_of(outcomes))
    assert score
    decided = [outcome for outcome in outcomes if outcome.state != State.UNDECIDED]
    broken = sum(outcome.state == State.BROKEN for outcome in decided)
    searched = plan.threats[name].searched
    losses = [1 - outcome.range[1] / outcome.clean for outcome in decided if outcome.clean]
    attacked = [outcome for outcome in outcomes if outcome.was_attacked]
    # A mean over copies does not split into right, abstained and wrong examples.
    splits = plan.abstain_class and searched
    line = attacked_line(plan, name, "", outcomes if splits else [])
    tried_all = plan.threats[name].certifies or any(one.certified is not None for one in outcomes)
    return ThreatScore(
        **asdict(replace(score, undecided=len(outcomes) - len(decided))),
        version=plan.threats[name].version,
        broken=broken,
        held=len(decided) - broken,
        certified=sum(bool(one.certified) for one in outcomes) if tried_all else None,
        right_before=len(attacked),
        changed=sum(one.state == State.BROKEN for one in attacked) if searched else math.fsum(losses),
        abstained=_refusals(outcomes) if plan.task_rules.reader_score == CONTAINS and searched else line.abstained,
        wrong=line.wrong,
        coverage=mean_score([outcome.covered for outcome in attacked]),
        broken_by=dict(Counter(one.attack for one in outcomes if one.status == "succeeded").most_common()),
        passes=fmean(outcome.passes for outcome in attacked) if attacked else None,
        tricks=_by_trick(outcomes),
        found=study.found if (study := plan.threats[name].study) else {},
    )


def _by_trick(outcomes: Sequence[Outcome]) -> dict[str, Score]:
    """An example on which a kind was not tried is undecided for it."""

    def range_of(outcome: Outcome, kind: str) -> Range:
        if kind in outcome.tricks:
            return outcome.tricks[kind], outcome.tricks[kind]
        return 0.0, 1.0 if outcome.clean is None else outcome.clean

    weights = weights_of(outcomes)
    kinds = dict.fromkeys(kind for outcome in outcomes for kind in outcome.tricks)
    scores = [(kind, ranged_score([range_of(outcome, kind) for outcome in outcomes], weights)) for kind in kinds]
    return dict(sorted(((kind, score) for kind, score in scores if score), key=lambda pair: (pair[1].upper, pair[0])))


def _figures(plan: Plan, cases: Sequence[Case]) -> dict[str, dict[str, Estimate]]:
    rows = {CLEAN: [case.clean_outcome().clean_figures for case in cases]}
    rows |= {name: [case.under(name).figures for case in cases] for name in plan.threats}
    figures: dict[str, dict[str, Estimate]] = {}
    for name, own in rows.items():
        for title in dict.fromkeys(title for one in own for title in one):
            shares = [one[title] for one in own if title in one and one[title].out_of]
            if mean := mean_score([one.count / one.out_of for one in shares], [one.out_of for one in shares]):
                figures.setdefault(title, {})[name] = mean
    return figures


def _certified_canonical(cases: Sequence[Case]) -> Score | None:
    proofs = (case.clean_outcome().certified_canonical for case in cases)
    return ranged_score([(float(proof), float(proof)) for proof in proofs if proof is not None])


def _clean_abstained(plan: Plan, cases: Sequence[Case]) -> Estimate | None:
    if plan.task_rules.reader_score == CONTAINS:
        return mean_score([case.clean_outcome().clean_output == "" and not case.clean for case in cases])
    return clean_line(plan, "", cases).abstained if plan.abstain_class else None


def _refusals(outcomes: Sequence[Outcome]) -> Estimate | None:
    """The questions that have an answer and got none."""
    return mean_score([outcome.output == "" and not outcome.range[1] for outcome in outcomes])


def _defense(run: Run, rows: Sequence[str]) -> dict[str, DefenseEffect] | None:
    if not (bare := run.part(UNDEFENDED)) or not (cases := tally(bare).cases):
        return None
    scores, changes = scores_of(cases, bare.plan), compare(bare, run).differences
    pairs = paired(bare, run) if run.plan.abstain_class else []
    wrong = {
        name: ranged_difference(
            [(wrong_range(old.outcomes[name]), wrong_range(new.outcomes[name])) for old, new in pairs]
        )
        for name, threat in bare.plan.threats.items()
        if threat.searched
    }
    return {
        row: DefenseEffect(scores[row], change, wrong.get(row), _finding(change, wrong.get(row)))
        for row in rows
        if (change := changes.get(row))
    }


def _finding(change: Estimate, wrong_change: Estimate | None) -> str:
    """A defense that abstains can lose right answers and still prevent wrong ones."""
    if wrong_change and wrong_change.high < 0:
        return TRADED if standing(change) == WORSE else HELPED
    return {BETTER: HELPED, WORSE: DID_HARM}.get(standing(change), NO_DIFFERENCE)


def _confusions(plan: Plan, cases: Sequence[Case], threat: str) -> list[tuple[str, str, int]]:
    fooled = [(case.group, case.outcomes[threat]) for case in cases if plan.labels]
    pairs = Counter(
        (group, plan.task_rules.describe(one.output, plan.labels)) for group, one in fooled if one.status == "succeeded"
    )
    return [(truth, answer, count) for (truth, answer), count in pairs.most_common(_CONFUSIONS_LISTED)]
