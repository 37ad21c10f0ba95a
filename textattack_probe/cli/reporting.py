"""The steps of the commands that read stored runs. `report` needs no model, so it does not wait for PyTorch."""

from collections.abc import Sequence
from pathlib import Path

from textattack_probe.audit.comparing import CLEAN, check_one_task, compare
from textattack_probe.audit.store import Run
from textattack_probe.audit.summary import summarise
from textattack_probe.errors import ProbeError
from textattack_probe.report.pages import write_comparison, write_report
from textattack_probe.report.terminal import print_comparison, print_summary, print_table, say
from textattack_probe.report.wording import score_name, with_interval


def report_runs(folders: Sequence[Path], out: Path | None) -> None:
    runs = [Run(folder) for folder in folders]
    page = out or (folders[0] / "report.html" if len(runs) == 1 else Path("comparison.html"))
    if page.suffix.lower() not in (".html", ".htm"):
        page /= "report.html" if len(runs) == 1 else "comparison.html"
    if page.parent.is_file():
        raise ProbeError(f"--out {page.parent} is a file but not a page. Give a name that ends in .html, or a folder.")
    summaries = [summarise(run) for run in runs]
    if len(runs) == 1:
        write_report(page, runs[0], summaries[0])
        print_summary(summaries[0])
    else:
        comparisons = [compare(runs[0], run) for run in runs[1:]]
        write_comparison(page, runs, summaries, comparisons)
        print_comparison([str(folder) for folder in folders], summaries, comparisons)
    say(f"Report: {page}")


def print_transfer(folders: Sequence[Path], models: Sequence[str], labels: Sequence[str] | None) -> None:
    runs = [Run(folder) for folder in folders]
    check_one_task(runs)
    summaries = [summarise(run) for run in runs]
    from textattack_probe.audit.transfer import replay
    from textattack_probe.loading import load_victim

    columns = []
    for model in models:  # One in memory at a time.
        victim = load_victim(model, task=runs[0].plan.task, labels=labels)
        columns.append([replay(run, victim) for run in runs])
    rows = []
    for place, (run, summary) in enumerate(zip(runs, summaries, strict=True)):
        own = {CLEAN: summary.clean} | {spec: attack.worst_case for spec, attack in summary.attacks.items()}
        for name, adaptive in own.items():
            replayed = (with_interval(column[place][name]) for column in columns)
            rows.append([f"{run.folder}: {name}", with_interval(adaptive), *replayed])
    title = f"{score_name(runs[0].plan.task)} with 95% intervals. Rows are the stored texts, and columns the models."
    print_table(title, ["", "attacked model", *models], rows)
    say("A replayed text was not searched against its new model. Audit that model to see how it holds up to a search.")


def export_run(folder: Path, kind: str, out: Path | None, successes_only: bool) -> None:
    run = Run(folder)
    from textattack_probe.report.exports import ENDINGS, export

    path = out or folder / f"adversarial{ENDINGS[kind]}"
    say(f"Wrote {export(run, kind, path, successes_only=successes_only)} adversarial texts to {path}")
