"""A run reduced to a few numbers for each example, which is all that the metrics need."""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from textattack_probe.audit.records import REPLAYED, Result
from textattack_probe.audit.store import Run
from textattack_probe.labels import abstain_class
from textattack_probe.text.changes import WORD, find_changes


@dataclass(frozen=True, slots=True)
class Outcome:
    """A result without its texts."""

    status: str
    clean: float | None
    score: float
    worst: float
    clean_exact: float
    worst_exact: float
    clean_abstained: bool
    abstained: bool
    certified: bool | None
    covered: bool
    limit: str | None
    word_edits: int
    character_edits: int
    queries: int
    passes: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Case:
    """An example with the outcome of every attack, in the plan's order."""

    id: str
    content: int  # a hash of its texts, to pair runs by within one process
    group: str
    confusion: tuple[int, int] | None  # a classifier's true and predicted class
    truncated: bool
    outcomes: list[Any]
    replays: list[Outcome]  # a defended model's, on the texts that were found against the undefended one

    def clean_outcome(self) -> Outcome:
        # A randomised model may answer each attack's first query differently; the lowest score counts.
        answered: list[Outcome] = [o for o in self.outcomes if o.clean is not None] or self.outcomes
        return min(answered, key=lambda outcome: outcome.clean or 0)

    @property
    def clean(self) -> float:
        return self.clean_outcome().clean or 0.0

    @property
    def clean_exact(self) -> float:
        return self.clean_outcome().clean_exact

    @property
    def worst(self) -> float:
        return float(min(outcome.worst for outcome in self.outcomes + self.replays))

    @property
    def worst_exact(self) -> float:
        return float(min(outcome.worst_exact for outcome in self.outcomes + self.replays))


@dataclass(frozen=True, slots=True)
class Tally:
    cases: list[Case]  # only those that every attack has finished
    breaking_words: Counter[str]
    errors: Counter[str]


def tally(run: Run) -> Tally:
    order = {spec: place for place, spec in enumerate(run.plan.attacks)}
    cases: dict[str, Case] = {}
    words: dict[str, set[str]] = defaultdict(set)
    errors: Counter[str] = Counter()
    replays = {case.id: case.outcomes for case in tally(part).cases} if (part := run.part(REPLAYED)) else {}
    for result in run.results():
        known = cases.get(result.id)
        answered = isinstance(result.truth, int) and result.clean_output is not None
        cases[result.id] = case = Case(
            id=result.id,
            content=hash(tuple(result.original.values())),
            group=sys.intern(result.group),
            confusion=(result.truth, result.clean_output) if answered else known.confusion if known else None,
            truncated=result.truncated or bool(known and known.truncated),
            outcomes=known.outcomes if known else [None] * len(order),
            replays=replays.get(result.id, []),
        )
        case.outcomes[order[result.attack]] = _outcome(result, abstain_class(run.plan.labels))
        if result.status == "succeeded" and not case.outcomes[order[result.attack]].abstained:
            for word in _breaking_words(result):
                words[word].add(result.id)
        if result.error:
            errors[result.error] += 1
    whole = [cases[name] for name in sorted(cases) if None not in cases[name].outcomes]
    return Tally(
        whole, Counter({word: len(words[word]) for word in sorted(words)}), Counter(dict(sorted(errors.items())))
    )


def _outcome(result: Result, abstention: int | None) -> Outcome:
    return Outcome(
        sys.intern(result.status),
        result.clean_score,
        result.score or 0.0,
        result.worst_score,
        result.clean_exact or 0.0,
        result.worst_exact,
        abstention is not None and result.clean_output == abstention,
        abstention is not None and result.output == abstention,
        result.certified,
        result.covered,
        result.limit,
        result.word_edits,
        result.character_edits,
        result.queries,
        result.passes,
        result.seconds,
    )


def _breaking_words(result: Result) -> list[str]:
    """The words whose change flipped a classifier, or the wrong answer that a reader fell for."""
    if isinstance(result.output, str):
        return [result.output[:60] or "(no answer)"]
    changes = find_changes(result.original, result.perturbed)
    return [word[:60] for change in changes for word in WORD.findall(change.old.lower())]
