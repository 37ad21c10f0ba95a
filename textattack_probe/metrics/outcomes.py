"""A run reduced to a few numbers for each example, which is all that the metrics need."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.intervals import Score, ranged_score
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import REPLAYED, Range, Reason, Result, State
from textattack_probe.runs.store import Run
from textattack_probe.tasks.base import Output, Share, Task

_LONGEST_WORD = 60


@dataclass(frozen=True, slots=True)
class Outcome:
    """A result without its texts."""

    attack: str
    status: str
    state: State | None
    gap: Reason | None
    range: Range
    clean: float | None
    score: float
    clean_exact: float
    worst_exact: float
    clean_output: Output | None
    output: Output | None
    clean_abstained: bool
    abstained: bool
    certified: bool | None
    certified_canonical: bool | None
    covered: bool
    word_edits: int
    character_edits: int
    queries: int
    passes: int
    seconds: float
    tricks: dict[str, float]  # the score under each kind of trick
    weight: float  # how many things its score is a share of
    raises_alarm: bool  # whether the clean answer would, on a row with nothing to find
    # The task's figures beside the score.
    clean_figures: Mapping[str, Share]
    figures: Mapping[str, Share]

    @property
    def was_attacked(self) -> bool:
        return self.status != "skipped" and not (self.status == "error" and self.clean == 0)


@dataclass(slots=True)
class Case:
    """An example with its outcome under each attack or threat."""

    id: str
    content: int  # a hash of its texts, to pair runs by within one process
    group: str = ""
    truth: object = None
    truncated: bool = False
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    replays: dict[str, Outcome] = field(default_factory=dict)  # of the texts found against the undefended model

    def under(self, threat: str) -> Outcome:
        """Return a threat's outcome, or that of its replayed text where that did more harm."""
        own, replayed = self.outcomes[threat], self.replays.get(threat)
        return replayed if replayed and replayed.range[1] < own.range[1] else own

    def clean_outcome(self) -> Outcome:
        # A randomised model may answer each attack's first query differently; the lowest score counts.
        return min(self.outcomes.values(), key=lambda outcome: (outcome.clean is None, outcome.clean))

    @property
    def weight(self) -> float:
        return self.clean_outcome().weight

    @property
    def clean_range(self) -> Range:
        clean = self.clean_outcome().clean
        return (0.0, 1.0) if clean is None else (clean, clean)

    @property
    def clean(self) -> float:
        return self.clean_range[0]

    @property
    def range(self) -> Range:
        """Under all attacks. One that had nothing to try leaves no doubt if another had something."""
        every = [*self.outcomes.values(), *self.replays.values()]
        high = min(outcome.range[1] for outcome in every)
        cut_short = any(outcome.gap not in (None, Reason.UNTRIED) for outcome in every)
        untried = all(outcome.gap for outcome in self.outcomes.values())
        return 0.0 if cut_short or untried else high, high

    @property
    def worst_exact(self) -> float:
        every = [*self.outcomes.values(), *self.replays.values()]
        return min(outcome.worst_exact for outcome in every) if self.range[0] else 0.0


@dataclass(frozen=True, slots=True)
class Tally:
    cases: list[Case]  # Those that have every result. Copies of a row count once.
    examples: int  # The same with their copies, which only an earlier release sampled.
    breaking_words: Counter[str]
    errors: Counter[str]

    def groups(self, plan: Plan) -> dict[str, list[Case]]:
        """In the order of the classes, or else the largest first."""
        groups: dict[str, list[Case]] = defaultdict(list)
        for case in self.cases:
            groups[case.group].append(case)
        order = (plan.labels if plan.task_rules.groups_are_classes else None) or sorted(
            groups, key=lambda name: -len(groups[name])
        )
        return {name: groups[name] for name in order if name and name in groups}


def weights_of(examples: Iterable[Case | Outcome]) -> list[float]:
    return [one.weight for one in examples]


def tally(run: Run) -> Tally:
    counted = tally_results(run.plan, run.results())
    replays = {case.id: case.outcomes for case in tally(part).cases} if (part := run.part(REPLAYED)) else {}
    for case in counted.cases:
        case.replays = replays.get(case.id, {})
    return counted


def finished_cases(run: Run) -> Tally:
    if not (counted := tally(run)).cases:
        raise ProbeError(f"{run.folder} has no finished example yet. Run its command again to go on.")
    return counted


def tally_results(plan: Plan, results: Iterable[Result]) -> Tally:
    cases: dict[str, Case] = {}
    words: dict[str, set[str]] = defaultdict(set)
    errors: Counter[str] = Counter()
    for result in results:
        case = cases.setdefault(result.id, Case(result.id, hash(tuple(result.original.values()))))
        case.group = sys.intern(result.group) or case.group
        case.truth = case.truth if result.truth is None else result.truth
        case.truncated |= result.truncated
        case.outcomes[result.threat] = outcome = _outcome(result, plan)
        is_telling = (
            outcome.status == "succeeded" and not outcome.abstained and plan.threats[result.threat].blames_words
        )
        if is_telling and result.output is not None:
            for word in plan.task_rules.breaking_words(result.original, result.perturbed, result.output):
                words[word[:_LONGEST_WORD]].add(result.id)
        if result.error and result.gap != Reason.REQUESTS:
            errors[result.error] += 1
    whole = [cases[name] for name in sorted(cases) if len(cases[name].outcomes) == len(plan.threats)]
    counts = Counter({word: len(words[word]) for word in sorted(words)})
    distinct = {(case.content, repr(case.truth)): case for case in reversed(whole)}
    return Tally(list(reversed(distinct.values())), len(whole), counts, Counter(dict(sorted(errors.items()))))


def _outcome(result: Result, plan: Plan) -> Outcome:
    task, abstention = plan.task_rules, plan.abstain_class
    truth = result.truth if result.clean_output is None else task.at_stake(result.truth, result.clean_output)
    return Outcome(
        attack=sys.intern(result.attack),
        status=result.status,
        state=result.state,
        gap=result.gap,
        range=result.range,
        clean=result.clean_score,
        score=result.score or 0.0,
        clean_exact=result.clean_exact or 0.0,
        worst_exact=result.worst_exact,
        clean_output=result.clean_output,
        output=result.output,
        clean_abstained=abstention is not None and result.clean_output == abstention,
        abstained=abstention is not None and result.output == abstention,
        certified=result.certified,
        certified_canonical=result.certified_canonical,
        covered=result.covered,
        word_edits=result.word_edits,
        character_edits=result.character_edits,
        queries=result.queries,
        passes=result.passes,
        seconds=result.seconds,
        tricks={sys.intern(kind): trick.score for kind, trick in result.tricks.items()},
        weight=task.weight(result.truth),
        raises_alarm=result.clean_output is not None and task.raises_alarm(result.clean_output),
        clean_figures=_figures(task, [result.clean_output], truth),
        figures=_figures(task, [one.output for one in result.variants] or [result.output], truth),
    )


def _figures(task: Task, outputs: Sequence[Output | None], truth: object) -> dict[str, Share]:
    """Return the task's figures on one answer, or their mean over the answers to a sampled threat's copies."""
    figures = [task.figures(output, truth) for output in outputs if output is not None]
    shares = {title: [one[title] for one in figures if title in one] for one in figures for title in one}
    return {
        title: Share(fmean(one.count for one in own), fmean(one.out_of for one in own)) for title, own in shares.items()
    }


def success_rate(outcomes: Iterable[Outcome]) -> Score | None:
    """Over the examples attacked. One that an error or a limit left open is never a success."""

    def success(outcome: Outcome) -> Range:
        won = float(outcome.status == "succeeded")
        return won, 1.0 if outcome.gap not in (None, Reason.UNTRIED) else won

    return ranged_score([success(outcome) for outcome in outcomes if outcome.was_attacked])


def wrong_range(outcome: Outcome) -> Range:
    """Whether a classifier gives a wrong class. That stays open where the search was cut short, and for a text that
    is declined when clean, which is not attacked.
    """
    if outcome.range[1] == 0 and not outcome.abstained:
        return 1.0, 1.0
    return 0.0, float(outcome.gap is not None or outcome.clean_abstained)
