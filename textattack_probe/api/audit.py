"""The steps of `audit`, in order."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from textattack_probe.api.running import attack_all, store_results
from textattack_probe.datasets.rows import Example
from textattack_probe.engine.inputs import open_inputs
from textattack_probe.engine.planning import audit_plan
from textattack_probe.engine.request import Cluster, Request
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.engine.serving import serving
from textattack_probe.engine.undefended import replays_left, store_latency, undefended_plan
from textattack_probe.metrics.summary import Summary, summarise
from textattack_probe.report.pages import write_report
from textattack_probe.report.terminal import say
from textattack_probe.runs.records import PAGE, REPLAYED, SUMMARY, UNDEFENDED, Plan
from textattack_probe.runs.store import Run, locked, open_run
from textattack_probe.victims.base import Victim


def audit(
    request: Request, attacks: Sequence[str], folder: Path, cluster: Cluster, *, blur: bool = False
) -> tuple[Run, Summary]:
    """Run named attacks, or else the task's preset, with no threat."""
    with locked(folder), serving(folder, cluster) as take:
        inputs = open_inputs(request, take)
        sample = draw_sample(inputs.dataset.examples, request.size, request.seed)
        plan = audit_plan(request, inputs, sample, attacks)
        run = attack_all(plan, inputs.victim, sample, folder, cluster)
        if plan.defended:
            _compare_with_undefended(run, plan, inputs.victim, sample, cluster)
        summary = summarise(run)
        run.write_json(SUMMARY, asdict(summary))
        write_report(folder / PAGE, run, summary, blur=blur)
    return run, summary


def _compare_with_undefended(run: Run, plan: Plan, victim: Victim, sample: Sequence[Example], cluster: Cluster) -> None:
    bare_plan, bare = undefended_plan(plan, victim)
    if bare_plan.attacks:
        say("Attacking the model without its defense, to compare.", error=True)
        undefended = attack_all(bare_plan, bare, sample, run.folder / UNDEFENDED, cluster)
        replayed = open_run(run.folder / REPLAYED, replace(plan, attacks=bare_plan.attacks, defended=False))
        store_results(replayed, replays_left(undefended, replayed, victim), victim)
    store_latency(run, bare, victim, [dict(zip(plan.columns, example.texts, strict=True)) for example in sample])
