"""The steps of `audit`, in order."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from textattack_probe.audit.baseline import replays_left, store_latency, undefended_plan
from textattack_probe.audit.cluster import Cluster, results_from_ray
from textattack_probe.audit.examiner import Examiner
from textattack_probe.audit.planning import Request, make_plan
from textattack_probe.audit.records import REPLAYED, UNDEFENDED, Plan
from textattack_probe.audit.running import jobs_left, store_results
from textattack_probe.audit.store import Run, open_run
from textattack_probe.audit.summary import Summary, summarise
from textattack_probe.cli.progress import progress
from textattack_probe.datasets.examples import Example
from textattack_probe.errors import RunBroke
from textattack_probe.report.pages import write_report
from textattack_probe.report.terminal import print_summary, say
from textattack_probe.report.wording import percent, score_name
from textattack_probe.victims.base import Victim


def run_audit(request: Request, folder: Path, cluster: Cluster) -> Summary:
    plan, victim, sample = make_plan(request)
    run = attack_all(plan, victim, sample, folder, cluster)
    if plan.defended:
        _compare_with_undefended(run, plan, victim, sample, cluster)
    summary = summarise(run)
    run.write_json("summary.json", asdict(summary))
    write_report(folder / "report.html", run, summary)
    print_summary(summary)
    say(f"Report: {folder / 'report.html'}")
    if summary.errors and not any(attack.success_rate for attack in summary.attacks.values()):
        raise RunBroke(f"Every attack ended in an error, most often this one: {summary.error_messages[0][0]}")
    return summary


def attack_all(plan: Plan, victim: Victim, sample: Sequence[Example], folder: Path, cluster: Cluster) -> Run:
    """Run whatever the folder still lacks."""
    examiner = Examiner(plan, victim)  # Before anything is stored, so that a bad option leaves no run behind.
    run = open_run(folder, plan)
    jobs, total = jobs_left(run, plan, victim, sample), len(sample) * len(plan.attacks)
    if len(jobs) < total:
        say(f"Resuming {folder}: {total - len(jobs)} of {total} results are there.", error=True)
    if jobs and (cluster.address or (cluster.workers or 1) > 1):
        results = results_from_ray(plan, jobs, cluster.workers, cluster.address)
    else:
        results = (examiner.examine(*job) for job in jobs)
    try:
        with progress(total - len(jobs), total) as advance, closing(results):
            store_results(run, results, advance)
    except KeyboardInterrupt:
        say(f"Stopped. The finished results are in {folder}; run the same command to go on.", error=True)
        raise
    return run


def _compare_with_undefended(run: Run, plan: Plan, victim: Victim, sample: Sequence[Example], cluster: Cluster) -> None:
    bare_plan, bare = undefended_plan(plan)
    if bare_plan.attacks:
        say("Attacking the model without its defense, to compare.", error=True)
        undefended = attack_all(bare_plan, bare, sample, run.folder / UNDEFENDED, cluster)
        replayed = open_run(run.folder / REPLAYED, replace(plan, attacks=bare_plan.attacks, defended=False))
        store_results(replayed, replays_left(undefended, replayed, victim), lambda: None)
    store_latency(run, bare, victim, [dict(zip(plan.columns, example.texts, strict=True)) for example in sample])


def passes_gate(summary: Summary, threshold: float) -> bool:
    """Errors count as not robust, so a gate that they could change fails."""
    passed = summary.worst_case.value >= threshold - 1e-12
    verdict = "passed" if passed else "failed"
    score = score_name(summary.task)
    say(f"Gate {verdict}: {score} under attack is {percent(summary.worst_case)}, and --fail-under is {threshold:.1%}.")
    return passed
