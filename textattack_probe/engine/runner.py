"""One of an audit's attacks on one example, within its budget."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from textattack.attack_results import SkippedAttackResult, SuccessfulAttackResult
from textattack.shared.utils import set_seed

from textattack_probe.attack_recipes.results import ProbeResult
from textattack_probe.datasets.rows import Example
from textattack_probe.engine.budget import Budget
from textattack_probe.engine.cascade import ThreatRunner
from textattack_probe.engine.heat import heat_map
from textattack_probe.engine.inference import answer
from textattack_probe.engine.jobs import Job, Runner, blank_result
from textattack_probe.errors import describe_error
from textattack_probe.runs.records import Plan, Reason, Result
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import character_edits, word_edits
from textattack_probe.threats.recipe import build_attack
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.utils.timeouts import TimedOut
from textattack_probe.victims.base import Victim

# An exhaustive search asks whether the model is deterministic, and after an error the clean text is asked again.
_QUERIES_UNCOUNTED = 4


def runner_for(plan: Plan, victim: Victim) -> Runner:
    return ThreatRunner(plan, victim) if plan.threats else AttackRunner(plan, victim)


class AttackRunner:
    """Holds one victim and the plan's attacks on it. Each worker has its own."""

    def __init__(self, plan: Plan, victim: Victim) -> None:
        self.plan, self.victim = plan, victim
        self.attacks = {spec: build_attack(spec, options, victim, plan.kind) for spec, options in plan.attacks.items()}

    def run(self, job: Job) -> Iterator[Result]:
        return (self._result(job.example, spec) for spec in job.names)

    def most_queries(self, job: Job) -> int:
        return len(job.names) * ((self.plan.max_queries or 0) + _QUERIES_UNCOUNTED)

    def _result(self, example: Example, spec: str) -> Result:
        blank, budget = blank_result(self.plan, example, spec), Budget(self.plan.max_queries, self.plan.max_seconds)
        try:
            return budget.within_time(lambda: self._attack(blank, example, budget))
        except Exception as error:  # A victim or a stock recipe may raise anything.
            timed_out = isinstance(error, TimedOut)
            failed = replace(blank, error=describe_error(error), limit=Reason.TIME if timed_out else None)
            failed = replace(failed, gap=Reason.REQUESTS) if Reason.after(error) == Reason.REQUESTS else failed
        failed = replace(failed, queries=budget.queries, seconds=round(budget.seconds, 4))
        if timed_out and not budget.queries:  # It was the clean text that got no answer.
            return failed
        with suppress(Exception):
            output = answer(self.victim, blank.original, self.plan)
            score, exact = self.plan.kind.grade(output, blank.truth)
            failed = replace(failed, clean_output=output, clean_score=score, clean_exact=exact)
            if timed_out:
                return replace(failed, status="failed", error=None, output=output, score=score, exact=exact)
        return failed

    def _attack(self, blank: Result, example: Example, budget: Budget) -> Result:
        set_seed(derive_seed(self.plan.seed, example.texts))  # Stock recipes draw from the global generators.
        passes = self.victim.meter.passes
        outcome = budget.attack(self.attacks[blank.attack], blank.original, example.truth)
        seconds, passes = budget.seconds, self.victim.meter.passes - passes

        before, after = outcome.original_result, outcome.perturbed_result
        perturbed = dict(columns_of(after.attacked_text))
        clean_score, clean_exact = self.plan.kind.grade(before.output, blank.truth)
        score, exact = self.plan.kind.grade(after.output, blank.truth)
        status = {SuccessfulAttackResult: "succeeded", SkippedAttackResult: "skipped"}
        status_name = next((name for kind, name in status.items() if isinstance(outcome, kind)), "failed")
        ours = outcome if isinstance(outcome, ProbeResult) else None
        search = ours.search if ours else None
        heat_kind, heat = heat_map(self.victim, outcome, search) if status_name != "skipped" else (None, [])
        return replace(
            blank,
            status=status_name,
            perturbed=perturbed,
            clean_output=before.output,
            output=after.output,
            clean_score=clean_score,
            score=score,
            clean_exact=clean_exact,
            exact=exact,
            covered=search.covered if search else outcome.num_queries > 1,
            truncated=ours.truncated if ours else bool(self.victim.unseen(blank.original)),
            limit=budget.limit if status_name == "failed" else None,
            certified=search.certified if search else None,
            word_edits=word_edits(blank.original, perturbed),
            character_edits=character_edits(blank.original, perturbed),
            queries=outcome.num_queries,
            passes=passes,
            screening_passes=ours.screening_passes if ours else 0,
            seconds=round(seconds, 4),
            heat_kind=heat_kind,
            heat=heat,
        )
