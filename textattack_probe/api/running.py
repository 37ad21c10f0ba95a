"""Does whatever a run's folder still lacks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from textattack_probe.datasets.rows import Example
from textattack_probe.engine import fingerprint, window
from textattack_probe.engine.digests import digest
from textattack_probe.engine.execution.flight import in_flight, lanes_for
from textattack_probe.engine.execution.ray_pool import results_from_ray
from textattack_probe.engine.jobs import Runner, blank_result, jobs_left
from textattack_probe.engine.request import Cluster
from textattack_probe.engine.runner import runner_for
from textattack_probe.engine.serving import check_usable, forecast, service_of
from textattack_probe.engine.transfer import replay
from textattack_probe.errors import RunBroke
from textattack_probe.metrics.outcomes import tally
from textattack_probe.report.progress import progress
from textattack_probe.report.terminal import say
from textattack_probe.runs.records import OTHERS, Plan, Reason, Result, pads
from textattack_probe.runs.store import Run, open_run
from textattack_probe.victims.base import Victim

_NO_ATTACK = "none"


@dataclass(frozen=True, slots=True)
class Begun:
    """`plan` is this call's. The run's own may be from an earlier release, or name the model otherwise."""

    run: Run
    plan: Plan
    victim: Victim
    runner: Runner


def attack_all(plan: Plan, victim: Victim, sample: Sequence[Example], folder: Path, cluster: Cluster) -> Run:
    return finish(begin(plan, victim, sample, folder), sample, cluster)


def begin(plan: Plan, victim: Victim, sample: Sequence[Example], folder: Path) -> Begun:
    """Start a run, or take up the one that is there if neither its plan nor its model has changed."""
    runner = runner_for(plan, victim)  # Before anything is stored, so that a bad option leaves no run behind.
    run = open_run(folder, plan)
    fingerprint.check_unchanged(run, victim)
    check_usable(victim)
    if service_of(victim):
        further = plan.other_examples + fingerprint.MOST_QUERIES + window.MOST_QUERIES * pads(plan.threats)
        if text := forecast(victim, runner, jobs_left(run, plan, sample, None), further):
            say(text, error=True)
    return Begun(run, plan, victim, runner)


def finish(
    begun: Begun, sample: Sequence[Example], cluster: Cluster, undefended: Run | None = None, *, goes_on: bool = False
) -> Run:
    """`goes_on` says that this command made the earlier results."""
    run, plan, victim, folder = begun.run, begun.plan, begun.victim, begun.run.folder
    fingerprint.record_clean_texts(run, victim, [dict(zip(plan.columns, one.texts, strict=True)) for one in sample])
    jobs, total = jobs_left(run, plan, sample, undefended), len(sample) * len(plan.names)
    done = total - sum(len(job.names) for job in jobs)
    if done and not goes_on:
        say(f"Resuming {folder}: {done} of {total} results are there.", error=True)
    if jobs and cluster.needs_ray:
        results = results_from_ray(plan, victim, jobs, cluster)
    else:
        runners = chain([begun.runner], (runner_for(plan, victim) for _ in jobs))
        lanes = lanes_for(plan, victim, cluster)
        results = in_flight(jobs, lambda: next(runners).run, victim, lanes, seeded=not plan.threats)
    try:
        with progress(done, total) as advance, closing(results):
            store_results(run, results, victim, advance)
    except KeyboardInterrupt:
        say(f"Stopped. The finished results are in {folder}; run the same command to go on.", error=True)
        raise
    fingerprint.record_damaged_texts(run, victim)
    if pads(plan.threats) and plan.language_supported:
        window.store_window(run, plan, victim)
    if jobs and (service := service_of(victim)):
        say(f"{service.limits.sent:,} requests were made.", error=True)
    return run


def answer_others(run: Run, plan: Plan, victim: Victim, others: Sequence[Example], cluster: Cluster) -> None:
    """Ask a detector about the rows of other classes, for its false alarms."""
    if not others:
        return
    plain = replace(plan, threats={}, attacks={_NO_ATTACK: {}}, defended=False, other_examples=0)
    plain = replace(plain, examples=len(others), sample_digest=digest(sorted(example.id for example in others)))
    part = open_run(run.folder / OTHERS, plain)
    part.discard(lambda result: bool(result.error))
    done = {result.id for result in part.results()}
    blanks = [blank_result(plain, example, _NO_ATTACK) for example in others if example.id not in done]

    def answered(blank: Result) -> list[Result]:
        return [replay(blank, blank.truth, victim, plain)]

    with closing(in_flight(blanks, lambda: answered, victim, lanes_for(plan, victim, cluster))) as results:
        store_results(part, results, victim)


def store_results(
    run: Run, results: Iterator[Result], victim: Victim, on_result: Callable[[], None] = lambda: None
) -> None:
    with run.appending() as append:
        for result in results:
            append(result)
            check_usable(victim)
            on_result()


def check_not_all_errors(run: Run) -> None:
    counted = tally(run)
    attacked = [one for case in counted.cases for one in case.outcomes.values() if one.was_attacked]
    if attacked and all(outcome.gap == Reason.ERROR for outcome in attacked):
        raise RunBroke(f"Every attack ended in an error, most often this one: {counted.errors.most_common(1)[0][0]}")
