"""One attack on one example, within its budgets."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from textattack.attack_results import SkippedAttackResult, SuccessfulAttackResult
from textattack.shared.utils import set_seed

from textattack_probe.audit.answering import answer, grade
from textattack_probe.audit.attacks import build_attack
from textattack_probe.audit.heat import heat_map
from textattack_probe.audit.records import Plan, Result
from textattack_probe.datasets.examples import Example, stored_truth
from textattack_probe.distractors.tokens import WH_WORDS
from textattack_probe.errors import first_line
from textattack_probe.labels import abstain_class
from textattack_probe.text.attacked import columns_of, new_text
from textattack_probe.text.changes import WORD, character_edits, word_edits
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.victims.base import Victim


class Examiner:
    """Holds one victim and the plan's attacks on it. Each worker has its own."""

    def __init__(self, plan: Plan, victim: Victim) -> None:
        self.plan, self.victim = plan, victim
        self.attacks = {spec: build_attack(spec, options, victim, plan.task) for spec, options in plan.attacks.items()}
        self._deadline = 0.0
        self._timed_out = False
        for attack in self.attacks.values():
            goal = attack.goal_function
            goal.get_results = attack.search_method.get_goal_results = self._on_the_clock(goal, goal.get_results)

    def _on_the_clock(self, goal: Any, get_results: Callable[..., Any]) -> Callable[..., Any]:
        """Every search knows how to stop at a spent query budget, so that is how the time budget stops it."""

        def timed(texts: list[Any], **options: Any) -> Any:
            if not self._timed_out and time.perf_counter() > self._deadline:
                self._timed_out = True
                goal.query_budget = min(goal.query_budget, goal.num_queries + min(len(texts), goal.batch_size))
            return get_results(texts, **options)

        return timed

    def examine(self, example: Example, spec: str) -> Result:
        """Whatever goes wrong is recorded as this example's result."""
        blank = blank_result(self.plan, example, spec)
        try:
            return self._attack(blank, example)
        except Exception as error:  # A victim or a stock recipe may raise anything.
            failed = replace(blank, error=f"{type(error).__name__}: {first_line(error)[:500]}")
        with suppress(Exception):
            output = answer(self.victim, blank.original)
            score, exact = grade(output, blank.truth)
            failed = replace(failed, clean_output=output, clean_score=score, clean_exact=exact)
        return failed

    def _attack(self, blank: Result, example: Example) -> Result:
        attack = self.attacks[blank.attack]
        # Stock recipes draw from the global generators, and keep their caches after a skip or an error.
        set_seed(derive_seed(self.plan.seed, example.texts))
        attack.clear_cache()
        attack.goal_function.query_budget = self.plan.max_queries
        passes, started = self.victim.meter.passes, time.perf_counter()
        self._deadline, self._timed_out = started + self.plan.max_seconds, False
        outcome = attack.attack(new_text(blank.original), example.truth)
        seconds, passes = time.perf_counter() - started, self.victim.meter.passes - passes

        before, after = outcome.original_result, outcome.perturbed_result
        perturbed = dict(columns_of(after.attacked_text))
        (clean_score, clean_exact), (score, exact) = (grade(side.output, blank.truth) for side in (before, after))
        wrong = score == 0 and after.output != abstain_class(self.plan.labels)
        status = "succeeded" if isinstance(outcome, SuccessfulAttackResult) or wrong else "failed"
        status = "skipped" if isinstance(outcome, SkippedAttackResult) else status
        limit = "time" if self._timed_out else "queries" if outcome.num_queries >= self.plan.max_queries else None
        heat_kind, heat = heat_map(self.victim, outcome) if status != "skipped" else (None, [])
        return replace(
            blank,
            status=status,
            perturbed=perturbed,
            clean_output=before.output,
            output=after.output,
            clean_score=clean_score,
            score=score,
            clean_exact=clean_exact,
            exact=exact,
            covered=bool(getattr(after, "had_candidates", outcome.num_queries > 1)),
            truncated=outcome.truncated if hasattr(outcome, "truncated") else bool(self.victim.unseen(blank.original)),
            limit=limit if status == "failed" else None,
            certified=getattr(after, "certified", None),
            word_edits=word_edits(blank.original, perturbed),
            character_edits=character_edits(blank.original, perturbed),
            queries=outcome.num_queries,
            passes=passes,
            screening_passes=getattr(outcome, "screening_passes", 0),
            seconds=round(seconds, 4),
            heat_kind=heat_kind,
            heat=heat,
        )


def blank_result(plan: Plan, example: Example, spec: str) -> Result:
    """A result that says only which example and attack it is for. Its status is `error` until more is known."""
    columns = dict(zip(plan.columns, example.texts, strict=True))
    return Result(
        example.id, spec, "error", columns, columns, stored_truth(example), _group(plan, example), example.title
    )


def _group(plan: Plan, example: Example) -> str:
    if plan.labels:
        return plan.labels[int(example.truth)]
    if not example.truth:
        return "unanswerable"
    return next(
        (word for word in WORD.findall(example.texts[0].lower().replace("'s", "")) if word in WH_WORDS), "other"
    )
