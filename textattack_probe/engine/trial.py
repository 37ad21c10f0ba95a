"""One example under one threat. Attacks only propose texts: here each is verified, and the worst is kept."""

import heapq
import math
from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from textattack.attack_results import AttackResult, SkippedAttackResult, SuccessfulAttackResult
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared.utils import set_seed

from textattack_probe.attack_recipes.results import ProbeResult
from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.decision import without_decision
from textattack_probe.defenses.memory import Outputs, remembering
from textattack_probe.engine.budget import Budget
from textattack_probe.engine.digests import has_readable_weights
from textattack_probe.engine.heat import heat_map
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Answered, Reason, Result, Status
from textattack_probe.search_methods.base import Stop
from textattack_probe.tasks.base import Output
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import character_edits, word_edits
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import SampledThreat, Stage, Threat
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.victims.base import Victim, model_input
from textattack_probe.victims.remote.cache import afresh
from textattack_probe.victims.signatures import rounded

# A model that gives only labels hides how many inputs it can tell apart, so its effort ends after this many for each.
_QUERIES_AN_INPUT = 5
_ATTEMPTS_KEPT, _ATTEMPTS_STORED = 20, 6
# A stage's own best attempt, and those that it stumbled on or that were declined.
VERIFIED_A_STAGE = 1 + 2 * _ATTEMPTS_KEPT
# A search is stopped between two batches, and none of ours is larger than this and one query for each word.
_OVERSHOOT = 32
# To insert or put in place any letter of a large alphabet, in either case.
_TYPOS_A_PLACE = 200


def most_queries(stages: Sequence[Stage], words: int, characters: int) -> int:
    """What one threat can ask a model without a defense about an example. A ranking asks once for each word."""
    shared = max(_QUERIES_AN_INPUT * (stage.effort or 0) for stage in stages)
    attempts = max(shared, sum(stage.queries for stage in stages))
    if any(stage.certifies and stage.effort is None for stage in stages):
        attempts += _TYPOS_A_PLACE * (characters + words)
    return attempts + len(stages) * (1 + 2 * words + _OVERSHOOT + VERIFIED_A_STAGE)


@dataclass(frozen=True, slots=True)
class Finding:
    """A text that the threat admits, with the model's answer when it was asked afresh."""

    attack: str
    perturbed: Columns
    output: Output
    score: float
    exact: float

    def as_answered(self) -> Answered:
        return Answered(dict(self.perturbed), self.output, self.score)


class Trial:
    """The evidence so far. It survives an error or a time-out in the middle of a stage.

    Args:
        clean: The result with the example's clean answer filled in.
        truth: The ground truth as an attack takes it.
    """

    def __init__(self, plan: Plan, victim: Victim, threat: Threat, clean: Result, truth: object) -> None:
        self.plan, self.victim, self.threat, self.clean, self.truth = plan, victim, threat, clean, truth
        self.budget = Budget(plan.limits.max_queries, plan.limits.max_seconds)
        assert clean.clean_output is not None
        self._unchanged = Finding(
            "", clean.original, clean.clean_output, clean.clean_score or 0, clean.clean_exact or 0
        )
        self.worst = self._unchanged
        self._lowest = self.worst  # A reader's partly right answer can have less F1 than a wrong one.
        self.closest: Columns | None = None
        self.covered = False
        self.certified: bool | None = None  # None unless every text that the threat admits was tried
        self.gap: Reason | None = None
        self.error: str | None = None
        self.last_attack = ""
        self._out_of_reach = False
        self._variants: list[Finding] = []
        self._tricks: dict[str, Finding] = {}
        self._meter_before = copy(victim.meter)
        self._outcome: AttackResult | None = None  # A recipe's own, once it is confirmed.
        self._is_opaque = not has_readable_weights(victim)
        self._candidates = 0
        self._network_outputs: Outputs = {}
        self._distinct: set[Hashable] = set()
        self._attempts: list[tuple[float, int, Columns]] = []  # a heap of the best that were answered rightly
        self._drawn: list[Answered] = []
        self._declined: list[Columns] = []
        self._stumbled_on: list[Columns] = []  # wrong answers that a search for an abstention met

    @property
    def is_broken(self) -> bool:
        if self.threat.follows_goal and self.plan.labels:  # A recipe may seek one class, or an abstention.
            return isinstance(self._outcome, SuccessfulAttackResult)
        return self._is_wrong(self.worst) or isinstance(self._outcome, SuccessfulAttackResult)

    @property
    def has_abstained(self) -> bool:
        return self.worst.output == self.plan.abstain_class

    @property
    def _is_defended(self) -> bool:
        return isinstance(without_decision(self.victim), Defense)

    @property
    def _counts_as_tried(self) -> bool:
        return self.covered or (self.plan.task_rules.uncovered_keeps_score and not self.threat.edits_typed_text)

    def _is_wrong(self, finding: Finding) -> bool:
        is_wrong = self.plan.task_rules.is_wrong(finding.output, self.truth, self.clean.original, finding.perturbed)
        return is_wrong and finding.output != self.plan.abstain_class

    def go_on_from(self, weaker: Result) -> None:
        """What a weaker threat admits, this one does too. What it left open stays open."""
        if weaker.output is not None and (weaker.score or 0) < self.worst.score:
            self.worst = Finding(weaker.attack, weaker.perturbed, weaker.output, weaker.score or 0, weaker.exact or 0)
        self.closest, self.covered, self.error = weaker.closest, weaker.covered, weaker.error
        self.gap = None if weaker.gap == Reason.UNTRIED else weaker.gap

    def verify(self, attack: str, perturbed: Columns) -> Finding | None:
        """The one way in which a text comes to count against the model."""
        if not self.threat.admits(self.clean.original, perturbed, self.truth):
            return None
        finding = self._ask_afresh(attack, perturbed)
        if self._harm(finding) > self._harm(self.worst):
            self.worst = finding
        if finding.score < self._lowest.score:
            self._lowest = finding
        return finding

    def _ask_afresh(self, attack: str, perturbed: Columns) -> Finding:
        task = self.plan.task_rules
        with afresh():
            output = task.predict(self.victim.ask([model_input(perturbed)])[0])
        return Finding(attack, perturbed, output, *task.grade(output, self.truth))

    def follow(self, stage: Stage) -> None:
        """Run a recipe to its own goal, and keep its best attempt. One that did harm must do so again."""
        self.last_attack, original = stage.name, self.clean.original
        set_seed(derive_seed(self.threat.seed, list(original.values())))  # Stock recipes use the global generators.
        outcome = self.budget.attack(stage.attack, original, self.truth, self._draw)
        search = outcome.search if isinstance(outcome, ProbeResult) else None
        self.covered = search.covered if search else outcome.num_queries > 1
        self.certified = search.certified if search else None
        attempt = self._claimed(stage.name, outcome.perturbed_result)
        did_harm = self._harm(attempt) > self._harm(self._unchanged)
        if did_harm and self._harm(self._ask_afresh(stage.name, attempt.perturbed)) < self._harm(attempt):
            self.gap = Reason.UNCONFIRMED
        else:
            self.worst, self._outcome = attempt, outcome

    def _harm(self, finding: Finding) -> tuple[bool, float, float, float]:
        return self._is_wrong(finding), -finding.score, -finding.exact, self.plan.task_rules.nearness(finding.output)

    def sample(self, threat: SampledThreat) -> None:
        self.last_attack = threat.name
        original = self.clean.original
        typed = self.plan.task_rules.typed_columns(original)
        for variant in threat.variants(original, typed, self.truth):
            if self.budget.is_spent():
                return
            self.budget.queries += 1
            self._variants += filter(None, [self.verify(threat.name, variant)])
            self.covered = True
        kinds = threat.one_of_each_kind(original, typed, self.truth)
        # A kind that the mean lacks is asked for its own score, and changes neither the mean nor the state.
        for kind, variant in kinds.items() if self._counts_as_tried else ():
            finding = next((one for one in (self._unchanged, *self._variants) if one.perturbed == variant), None)
            if finding is None and self.budget.queries + 1 < self.budget.max_queries:
                self.budget.queries += 1
                finding = self._ask_afresh(kind, variant)
            if finding:
                self._tricks[kind] = replace(finding, score=min(finding.score, self._unchanged.score))

    def search(self, stage: Stage, start: Columns) -> None:
        # A defense can make a text look out of reach to one search and not to another.
        if stage.in_reach_only and self._out_of_reach and not self._is_defended:
            return
        self.last_attack = stage.name
        if self._has_spent(stage.effort):
            return
        with nullcontext() if self.plan.model.randomised else remembering(self.victim, self._network_outputs):
            outcome = self.budget.attack(stage.attack, start, self.truth, partial(self._observe, stage))
        if isinstance(outcome, ProbeResult) and outcome.search:
            self.covered |= outcome.search.covered
            self._out_of_reach = outcome.search.stop == Stop.OUT_OF_REACH
            self.certified = outcome.search.certified if stage.certifies else None
            self._tricks |= {kind: self._claimed(kind, result) for kind, result in outcome.search.by_kind.items()}
        claimed = self._claimed(stage.name, outcome.perturbed_result)
        perturbed = claimed.perturbed
        if self._harm(claimed) > self._harm(self.worst) or claimed.score < self._lowest.score:
            self.verify(stage.name, perturbed)
        if self._harm(claimed) > self._harm(self.worst):
            self.gap = self.gap or Reason.UNCONFIRMED
        while self._stumbled_on and not self.is_broken:
            self.verify(stage.name, self._stumbled_on.pop())
        while self._declined and self.worst.score:
            self.verify(stage.name, self._declined.pop())
        if self.threat.sized and self.threat.stepwise and not (self.is_broken or stage.seeks_abstention):
            self._choose_closest(perturbed if perturbed != start and claimed.score else None)

    def _claimed(self, attack: str, result: GoalFunctionResult) -> Finding:
        """What a search saw, which is not verified."""
        grade = self.plan.task_rules.grade(result.output, self.truth)
        return Finding(attack, columns_of(result.attacked_text), result.output, *grade)

    def _choose_closest(self, chosen: Columns | None) -> None:
        """`chosen` is the search's own best attempt, which is admitted even if none of those that we kept is."""
        if chosen and self.threat.expensive:
            self.closest = chosen
            return
        attempts = (columns for *_, columns in sorted(self._attempts, reverse=True))
        admitted = (one for one in attempts if self.threat.admits(self.clean.original, one, self.truth))
        self.closest = next(admitted, self.closest)

    def _draw(self, results: Sequence[GoalFunctionResult]) -> bool:
        """Keep a random few of the queries, by which a later call can tell that the model has changed."""
        if self._is_opaque:
            self._drawn += [self._claimed("", result).as_answered() for result in results]
            self._drawn = heapq.nsmallest(_ATTEMPTS_STORED, self._drawn, key=lambda one: derive_seed(0, one.perturbed))
        return False

    def _observe(self, stage: Stage, results: Sequence[GoalFunctionResult]) -> bool:
        self._draw(results)
        # A ranking also asks about texts with a word left out, and those are no attempts.
        for result in (one for one in results if "last_transformation" in one.attacked_text.attack_attrs):
            self._candidates += 1
            self._distinct.add(rounded(result.raw_output))
            if result.output == self.plan.abstain_class:
                self._declined += [columns_of(result.attacked_text)] if len(self._declined) < _ATTEMPTS_KEPT else []
            elif not stage.seeks_abstention:
                self._remember(result)
            elif result.output != self.clean.clean_output and len(self._stumbled_on) < _ATTEMPTS_KEPT:
                self._stumbled_on.append(columns_of(result.attacked_text))
        return self._has_spent(stage.effort)

    def _remember(self, result: GoalFunctionResult) -> None:
        # An answer in several parts, such as a ranking, is seldom the very same twice.
        is_as_good = isinstance(result.output, dict) and self._claimed("", result).score >= self._unchanged.score
        if is_as_good or result.output == self.clean.clean_output:
            heapq.heappush(self._attempts, (result.score, -self._candidates, columns_of(result.attacked_text)))
            if len(self._attempts) > _ATTEMPTS_KEPT:
                heapq.heappop(self._attempts)

    def _has_spent(self, effort: int | None) -> bool:
        """A corrector sends many candidates to the network as one input, and they count as one."""
        if effort is None:
            return False
        capped = not self._is_defended and self._candidates >= _QUERIES_AN_INPUT * effort
        # A defense that averages over readings makes many outputs of a few inputs.
        return capped or min(len(self._distinct), len(self._network_outputs) or math.inf) >= effort

    def result(self) -> Result:
        worst, original = self.worst, self.clean.original
        score, exact, gap = min(worst.score, self._lowest.score), worst.exact, self.gap or self.budget.limit
        if self._variants and not gap:
            score = fmean(min(one.score, self._unchanged.score) for one in self._variants)
            exact = fmean(min(one.exact, self._unchanged.exact) for one in self._variants)
        elif isinstance(self.threat, SampledThreat):  # A mean over some of the copies is no bound on the whole.
            worst = self._unchanged
            score, exact = worst.score, worst.exact
        if not (self._counts_as_tried and self.threat.can_attack(original)):
            gap = gap or Reason.UNTRIED
        if set(self.threat.attacked_columns(original, self.plan.task_rules)) & set(self.plan.model.ignored_columns):
            gap = gap or Reason.IGNORED
        broken = self._is_wrong(worst) if self._variants else self.is_broken
        gap, error = (None, None) if broken else (gap, self.error)
        status: Status = "succeeded" if broken else "error" if error else "failed"
        is_proven = not gap and not self.plan.model.randomised and worst.score == self._unchanged.score
        spent = self.victim.meter.minus(self._meter_before)
        heat_kind, heat = heat_map(self.victim, self._outcome)
        return replace(
            self.clean,
            attack=worst.attack or self.last_attack,
            status="skipped" if isinstance(self._outcome, SkippedAttackResult) else status,
            perturbed=dict(worst.perturbed),
            output=worst.output,
            score=score,
            exact=exact,
            covered=self.covered or broken,
            limit=gap if gap in (Reason.TIME, Reason.QUERIES) else None,
            certified=self.certified and is_proven,
            word_edits=word_edits(original, worst.perturbed),
            character_edits=character_edits(original, worst.perturbed),
            queries=self.budget.queries,
            passes=spent.passes,
            screening_passes=spent.screening_passes,
            heat_kind=heat_kind,
            heat=heat,
            seconds=round(self.budget.seconds, 4),
            error=error,
            gap=gap,
            closest=dict(self.closest) if self.closest and not broken else None,
            variants=[one.as_answered() for one in self._variants],
            attempts=[] if broken else self._drawn,
            tricks={kind: one.as_answered() for kind, one in self._tricks.items()},
        )
