"""Does whatever a run's folder still lacks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from textattack_probe.datasets.rows import Example
from textattack_probe.engine import fingerprint, window
from textattack_probe.engine.cascade import Runner
from textattack_probe.engine.digests import data_digest, sample_digest
from textattack_probe.engine.execution.flight import in_flight, lanes_for
from textattack_probe.engine.execution.ray_pool import results_from_ray
from textattack_probe.engine.jobs import blank_result, jobs_left
from textattack_probe.engine.serving import check_usable, forecast, service_of
from textattack_probe.engine.studies import studied
from textattack_probe.engine.transfer import replay
from textattack_probe.engine.undefended import replays_left, store_latency
from textattack_probe.options import Limits
from textattack_probe.report.progress import progress
from textattack_probe.report.terminal import say
from textattack_probe.runs.plan import Plan, SampleRecord, ThreatRecord
from textattack_probe.runs.records import HARD_NEGATIVES, REPLAYED, Result
from textattack_probe.runs.store import Run, open_run
from textattack_probe.threats.base import SpareRows, StudyingThreat, Threat
from textattack_probe.victims.base import Victim

_NO_ATTACK = "none"


class ActiveRun:
    """A run with the victim that fills it. It takes up the run that is in the folder, if nothing has changed.

    `plan` is this call's. The stored one may be from an earlier release, or name the model otherwise.
    """

    def __init__(
        self,
        plan: Plan,
        victim: Victim,
        sample: Sequence[Example],
        folder: Path,
        limits: Limits,
        spare: SpareRows | None = None,
        own: Sequence[Threat] = (),
    ) -> None:
        self.plan, self.victim, self.sample, self.limits = plan, victim, sample, limits
        self.spare, self.own = spare or SpareRows(), own
        self._runner = Runner(plan, victim, own)  # Before anything is stored, so that a bad option leaves no run.
        attacks = plan.language and plan.is_worth_attacking
        self._filler = next((one.filler for one in self._runner.threats.values() if one.filler and attacks), ())
        self._has_attacked = False
        self.run = open_run(folder, plan)
        fingerprint.confirm_unchanged(self.run, victim)
        check_usable(victim)
        if service_of(victim) and (jobs := jobs_left(self.run, plan, sample, None)):
            queries = sum(map(self._runner.most_queries, jobs)) + plan.sample.other_examples + fingerprint.DAMAGED_TEXTS
            queries += sum(threat.most_study_queries(self.spare) for threat in self._still_to_study())
            say(forecast(victim, queries + (window.MOST_QUERIES if self._filler else 0)), error=True)

    def attack(self, examples: Sequence[Example], undefended: Run | None = None) -> Run:
        """Finish these examples of the sample. What broke the `undefended` model is tried first."""
        run, plan, victim = self.run, self.plan, self.victim
        jobs, total = jobs_left(run, plan, examples, undefended), len(examples) * len(plan.threats)
        done = total - sum(len(job.names) for job in jobs)
        if done and not self._has_attacked:
            say(f"Resuming {run.folder}: {done} of {total} results are there.", error=True)
        self._has_attacked = True
        if jobs:
            fingerprint.record_answers(run, victim, self._texts(examples))
            plan = self._with_studies()
        if jobs and self.limits.needs_ray:
            results = results_from_ray(plan, victim, jobs, self.limits, self.own)
        else:
            runners = chain([self._runner], (Runner(plan, victim, self.own) for _ in jobs))
            lanes = lanes_for(plan, victim, self.limits)
            results = in_flight(jobs, lambda: next(runners).run, victim, lanes, seeded=plan.is_audit)
        try:
            with progress(done, total) as advance, closing(results):
                self._store(run, results, advance)
        except KeyboardInterrupt:
            say(f"Stopped. The finished results are in {run.folder}; run the same command to go on.", error=True)
            raise
        if self._filler:
            window.store_window(run, plan, victim, self._filler)
        if jobs and (service := service_of(victim)):
            say(f"{service.limits.sent:,} requests were made.", error=True)
        return run

    def _still_to_study(self) -> list[StudyingThreat]:
        """A study that ended in an error is made again."""
        if not (self.plan.language and self.plan.is_worth_attacking):
            return []
        threats = [threat for threat in self._runner.threats.values() if isinstance(threat, StudyingThreat)]
        return [one for one in threats if not (study := self.run.plan.threats[one.name].study) or study.error]

    def _with_studies(self) -> Plan:
        """Make and store the studies that the run lacks, and return this call's plan with them."""
        for threat in self._still_to_study():
            say(f"Preparing {threat.name} on rows outside the sample.", error=True)
            self.run.store_study(threat.name, studied(threat, self.victim, self.spare, self.plan))
        stored = self.run.plan.threats
        threats = {name: replace(record, study=stored[name].study) for name, record in self.plan.threats.items()}
        plan = replace(self.plan, threats=threats)
        if any(record.study for record in threats.values()):
            self._runner = Runner(plan, self.victim, self.own)
        return plan

    def answer_harmless(self, harmless: Mapping[str, Sequence[Example]]) -> None:
        """Ask a detector about harmless rows, for its false alarms. Each set of them has a part of the run."""
        for name, rows in harmless.items():
            if rows:
                self._answer(name, rows)

    def _answer(self, name: str, others: Sequence[Example]) -> None:
        plan = replace(
            self.plan,
            command="audit",
            threats={_NO_ATTACK: ThreatRecord(None, "No attack", {}, is_recipe=True)},
            model=replace(self.plan.model, defended=False),
            sample=SampleRecord(self.plan.sample.seed, len(others), 0, sample_digest(others)),
        )
        if name == HARD_NEGATIVES:  # They are no rows of the run's data.
            plan = replace(plan, data=replace(plan.data, name=name, digest=data_digest(others), rows=len(others)))
        part = open_run(self.run.folder / name, plan)
        fingerprint.confirm_unchanged(part, self.victim)
        part.discard(lambda result: bool(result.error))
        done = {result.id for result in part.results()}
        blanks = [blank_result(plan, example, _NO_ATTACK) for example in others if example.id not in done]

        def answered(blank: Result) -> list[Result]:
            return [replay(blank, blank.truth, self.victim, plan)]

        lanes = lanes_for(self.plan, self.victim, self.limits)
        with closing(in_flight(blanks, lambda: answered, self.victim, lanes)) as results:
            self._store(part, results)

    def replay(self, undefended: "ActiveRun") -> None:
        """Give a defended model the texts that were found against its undefended self, and time both."""
        model = replace(self.plan.model, defended=False)
        part = open_run(self.run.folder / REPLAYED, replace(self.plan, threats=undefended.plan.threats, model=model))
        self._store(part, replays_left(undefended.run, part, self.victim))
        store_latency(self.run, undefended.victim, self.victim, self._texts(self.sample))

    def _texts(self, examples: Sequence[Example]) -> list[dict[str, str]]:
        return [dict(zip(self.plan.data.columns, example.texts, strict=True)) for example in examples]

    def _store(self, run: Run, results: Iterator[Result], on_result: Callable[[], None] = lambda: None) -> None:
        with run.appending() as append:
            for result in results:
                append(result)
                check_usable(self.victim)
                on_result()
