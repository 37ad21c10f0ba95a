"""Runs the threats on one example: their attacks go cheapest first, until one breaks it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from textattack_probe.defenses.normalize.certificate import is_certified
from textattack_probe.engine.budget import hard_limit
from textattack_probe.engine.inference import answer
from textattack_probe.engine.jobs import Job, blank_result
from textattack_probe.engine.trial import VERIFIED_A_STAGE, Trial, most_queries
from textattack_probe.errors import describe_error
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Reason, Result
from textattack_probe.tasks.names import FLAGGED
from textattack_probe.text.attacked import new_text
from textattack_probe.threats import threats_of
from textattack_probe.threats.base import (
    Admitted,
    SampledThreat,
    SearchedThreat,
    Stage,
    StudyingThreat,
    Threat,
)
from textattack_probe.utils.timeouts import TimedOut, call_within
from textattack_probe.victims.base import Victim, model_input

REPLAY = "replay"


class Runner:
    """Holds one victim and the threats' attacks on it. Each worker has its own. `own` are the user's threats."""

    def __init__(self, plan: Plan, victim: Victim, own: Sequence[Threat] = ()) -> None:
        self.plan, self.victim = plan, victim
        self.threats = {one.name: one for threat in (*threats_of(plan), *own) for one in self._with_weaker(threat)}
        self.cascades: dict[str, tuple[Admitted, list[Stage]]] = {}
        for name, threat in self.threats.items():
            if isinstance(threat, StudyingThreat):
                threat.study = plan.threats[name].study
            if isinstance(threat, SearchedThreat):
                admitted = Admitted(threat)
                stages = threat.label_only_stages if plan.model.labels_only else threat.stages
                self.cascades[name] = admitted, stages(victim, admitted)

    def _with_weaker(self, threat: Threat | None) -> Iterator[Threat]:
        while threat:
            yield threat
            threat = threat.weaker(self.plan.threats)

    def run(self, job: Job) -> Iterator[Result]:
        """Yield a result for each of the job's threats. Whatever goes wrong is recorded in it."""
        clean = self._clean(blank_result(self.plan, job.example, job.names[0]))
        clean = replace(clean, certified_canonical=self._certificate(clean))
        known = {result.threat: result for result in job.earlier}
        for name in job.names:
            result = self._attack(self.threats[name], clean, job, known) if self._is_right(clean) else clean
            yield replace(result, threat=name)

    def most_queries(self, job: Job) -> int:
        """Return how many texts the victim can be asked about, at the most."""
        names = {one.name for name in job.names for one in self._with_weaker(self.threats[name])}
        words = sum(len(new_text({"text": text}).words) for text in job.example.texts)
        characters = sum(map(len, job.example.texts))
        bounds = (
            most_queries(self.cascades[name][1], words, characters)
            if name in self.cascades
            else self.threats[name].most_copies
            for name in names
        )
        checks = VERIFIED_A_STAGE * max((len(stages) for _, stages in self.cascades.values()), default=0)
        return 1 + sum(min(bound, (self.plan.limits.max_queries or bound) + checks) for bound in bounds)

    def _clean(self, blank: Result) -> Result:
        task = self.plan.task_rules
        try:
            output = answer(self.victim, blank.original, self.plan)
            truncated = bool(self.victim.unseen(blank.original))
        except Exception as error:  # The user's function may raise anything.
            limit = Reason.TIME if isinstance(error, TimedOut) else None
            return replace(blank, error=describe_error(error), limit=limit, gap=limit or Reason.after(error))
        truth = blank.truth if self.plan.data.labelled else task.truth_from(output)
        score, exact = (0.0, 0.0) if output == self.plan.abstain_class else task.grade(output, truth)
        answered = replace(blank, clean_output=output, output=output, truncated=truncated, status="skipped")
        graded = replace(answered, clean_score=score, score=score, clean_exact=exact, exact=exact)
        return replace(graded, truth=truth, group=task.group(blank.original, truth, self.plan.labels))

    def _certificate(self, clean: Result) -> bool | None:
        if self.plan.model.randomised or not (self._is_right(clean) and clean.output == FLAGGED):
            return None
        example, seconds = model_input(clean.original), hard_limit(self.plan.limits.max_seconds)
        try:
            return call_within(seconds, lambda: is_certified(self.victim, example))
        except Exception:  # The user's function may raise anything, and then nothing is proved.
            return False

    def _is_right(self, clean: Result) -> bool:
        if clean.output is None or clean.output == self.plan.abstain_class:
            return False
        return not self.plan.task_rules.is_wrong(clean.output, clean.truth, clean.original, clean.original)

    def _attack(self, threat: Threat, clean: Result, job: Job, known: dict[str, Result]) -> Result:
        weaker = threat.weaker(self.plan.threats)
        if weaker and weaker.name not in known:
            self._attack(weaker, clean, job, known)
        truth = job.example.truth if self.plan.data.labelled else clean.truth
        assert clean.clean_output is not None
        truth = self.plan.task_rules.at_stake(truth, clean.clean_output)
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
        if threat.follows_goal:
            trial.follow(self.cascades[threat.name][1][0])
        elif not self.plan.task_rules.weight(trial.truth):  # Without labels, the model may have found nothing.
            trial.gap = Reason.UNTRIED
        elif not self.plan.is_worth_attacking:
            trial.gap = Reason.DOUBTED
        elif (threat.needs_language and not self.plan.language) or not threat.can_attack(trial.clean.original):
            trial.gap = Reason.UNTRIED
        elif (record := self.plan.threats.get(threat.name)) and record.study and record.study.gap:
            trial.gap, trial.error = record.study.gap, record.study.error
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
            # A reader that fell for a planted answer can still lose the rest of its F1.
            is_lost = trial.is_broken and not trial.worst.score
            is_done = (is_lost and not stage.surveys) or (stage.seeks_abstention and trial.has_abstained)
            if is_done or trial.certified is not None or trial.budget.is_spent():
                return
            try:
                trial.search(stage, edited if stage.continues else trial.clean.original)
            except Exception as error:  # A later attack may still break the example, and so decide it.
                trial.gap, trial.error = Reason.after(error), describe_error(error)


def _with_costs_of(result: Result, unstored: Result) -> Result:
    queries, passes = result.queries + unstored.queries, result.passes + unstored.passes
    return replace(result, queries=queries, passes=passes, seconds=round(result.seconds + unstored.seconds, 4))
