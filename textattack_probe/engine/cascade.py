"""A check's threats on one example: the attacks run cheapest first, until one breaks it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from textattack_probe.engine.inference import answer
from textattack_probe.engine.jobs import Job, blank_result
from textattack_probe.engine.trial import VERIFIED_A_STAGE, Trial, most_queries
from textattack_probe.errors import describe_error
from textattack_probe.runs.records import Plan, Reason, Result
from textattack_probe.runs.states import with_state
from textattack_probe.text.attacked import new_text
from textattack_probe.text.labels import abstain_class
from textattack_probe.threats import threat_named
from textattack_probe.threats.base import MOST_VARIANTS, Admitted, SampledThreat, SearchedThreat, Stage, Threat
from textattack_probe.utils.timeouts import TimedOut
from textattack_probe.victims.base import Victim

REPLAY = "replay"


class ThreatRunner:
    """Holds one victim and the threats' attacks on it. Each worker has its own."""

    def __init__(self, plan: Plan, victim: Victim) -> None:
        self.plan, self.victim = plan, victim
        self.threats: dict[str, Threat] = {}
        self.cascades: dict[str, tuple[Admitted, list[Stage]]] = {}
        for name in plan.threats:
            threat: Threat | None = threat_named(
                name,
                plan.task,
                plan.language,
                plan.seed,
                keep=plan.keep,
                padding=plan.padding,
                effort=plan.effort,
            )
            while threat and threat.name not in self.threats:
                self.threats[threat.name] = threat
                if isinstance(threat, SearchedThreat):
                    admitted = Admitted(threat)
                    stages = threat.label_only_stages if plan.labels_only else threat.stages
                    self.cascades[threat.name] = admitted, stages(victim, admitted)
                threat = threat.weaker(plan.threats)

    def run(self, job: Job) -> Iterator[Result]:
        clean = self._clean(blank_result(self.plan, job.example, job.names[0]))
        known = {result.name: result for result in job.earlier}
        for name in job.names:
            attackable = clean.clean_score
            result = self._attack(self.threats[name], clean, job, known) if attackable else clean
            yield with_state(replace(result, threat=name), self.plan)

    def most_queries(self, job: Job) -> int:
        names, words = set(), sum(len(new_text({"text": text}).words) for text in job.example.texts)
        for name in job.names:
            threat: Threat | None = self.threats[name]
            while threat:
                names.add(threat.name)
                threat = threat.weaker(self.plan.threats)
        characters = sum(map(len, job.example.texts))
        bounds = (
            most_queries(self.cascades[name][1], words, characters) if name in self.cascades else MOST_VARIANTS
            for name in names
        )
        checks = VERIFIED_A_STAGE * max((len(stages) for _, stages in self.cascades.values()), default=0)
        return 1 + sum(min(bound, (self.plan.max_queries or bound) + checks) for bound in bounds)

    def _clean(self, blank: Result) -> Result:
        task = self.plan.kind
        try:
            output = answer(self.victim, blank.original, self.plan)
            truncated = bool(self.victim.unseen(blank.original))
        except Exception as error:  # The user's function may raise anything.
            limit = Reason.TIME if isinstance(error, TimedOut) else None
            return replace(blank, error=describe_error(error), limit=limit, gap=limit or Reason.after(error))
        truth = blank.truth if self.plan.labelled else task.truth_from(output)
        score, exact = (0.0, 0.0) if output == abstain_class(self.plan.labels) else task.grade(output, truth)
        answered = replace(blank, clean_output=output, output=output, truncated=truncated, status="skipped")
        graded = replace(answered, clean_score=score, score=score, clean_exact=exact, exact=exact)
        return replace(graded, truth=truth, group=task.group(blank.original, truth, self.plan.labels))

    def _attack(self, threat: Threat, clean: Result, job: Job, known: dict[str, Result]) -> Result:
        weaker = threat.weaker(self.plan.threats)
        if weaker and weaker.name not in known:
            self._attack(weaker, clean, job, known)
        truth: Any = job.example.truth if self.plan.labelled else clean.truth
        trial = Trial(self.plan, self.victim, threat, clean, truth)
        if weaker:
            trial.go_on_from(known[weaker.name])
        try:
            trial.budget.within_time(lambda: self._try(trial, job))
        except TimedOut:
            trial.budget.limit = Reason.TIME
        except Exception as error:
            trial.gap, trial.error = Reason.after(error), describe_error(error)
        result = trial.result()
        if weaker and weaker.name not in self.plan.threats:
            result = _with_costs_of(result, known[weaker.name])
        known[threat.name] = result
        return result

    def _try(self, trial: Trial, job: Job) -> None:
        threat = trial.threat
        if not (self.plan.language_supported and threat.can_attack(trial.clean.original)):
            trial.gap = Reason.UNTRIED
        elif isinstance(threat, SampledThreat):
            trial.sample(threat)
        else:
            for hint in job.hints:
                if hint.threat == threat.name and not trial.is_broken:
                    trial.verify(REPLAY, hint.perturbed)
            self._search(trial)

    def _search(self, trial: Trial) -> None:
        admitted, stages = self.cascades[trial.threat.name]
        admitted.original, admitted.truth = trial.clean.original, trial.truth
        edited = trial.closest or trial.clean.original
        for stage in stages:
            is_done = (trial.is_broken and not stage.surveys) or (stage.seeks_abstention and trial.has_abstained)
            if is_done or trial.certified is not None or trial.budget.is_spent():
                return
            try:
                trial.search(stage, edited if stage.continues else trial.clean.original)
            except Exception as error:  # A later attack may still break the example, and so decide it.
                trial.gap, trial.error = Reason.after(error), describe_error(error)


def _with_costs_of(result: Result, unstored: Result) -> Result:
    queries, passes = result.queries + unstored.queries, result.passes + unstored.passes
    return replace(result, queries=queries, passes=passes, seconds=round(result.seconds + unstored.seconds, 4))
