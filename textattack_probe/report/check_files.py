"""The files that a check derives from its results."""

import html
from dataclasses import asdict
from pathlib import Path
from typing import Any

from textattack_probe.metrics.check_summary import CheckSummary
from textattack_probe.report import ci, verdict
from textattack_probe.report.examples import newly_broken_examples, shown_examples, telling_examples
from textattack_probe.report.misses import misses_in_words
from textattack_probe.report.next_step import next_step
from textattack_probe.report.rendering import render, write_rendered
from textattack_probe.runs.records import JUNIT, MARKDOWN, PAGE, SUMMARY
from textattack_probe.runs.store import Run
from textattack_probe.utils.files import replacing

_CLASSES_SHOWN = 10


def write_check_files(run: Run, summary: CheckSummary, *, blur: bool) -> None:
    run.write_json(SUMMARY, asdict(summary))
    for name, text in ((MARKDOWN, ci.markdown(run.plan, summary)), (JUNIT, ci.junit(summary))):
        with replacing(run.folder / name) as file:
            file.write(text)
    write_check_page(run.folder / PAGE, run, summary, blur=blur)


def write_check_page(path: Path, run: Run, summary: CheckSummary, *, blur: bool) -> None:
    write_rendered(path, "check.html", **_values(run, summary), blur=blur)


def notebook_html(run: Run, summary: CheckSummary, *, blur: bool) -> str:
    """The page in a frame, so that its styles stay out of the notebook."""
    page = html.escape(render("check.html", **_values(run, summary), blur=blur))
    return f'<iframe sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0" srcdoc="{page}"></iframe>'


def _values(run: Run, summary: CheckSummary) -> dict[str, Any]:
    plan = run.plan
    return {
        "plan": plan,
        "summary": summary,
        "headline": verdict.headline(plan, summary),
        "explanation": verdict.explanation(plan, summary),
        "defense_verdict": verdict.defense_verdict(plan, summary),
        "certificate": verdict.certificate_in_words(plan, summary),
        "misses": misses_in_words(plan, summary),
        "language": verdict.language_in_words(plan),
        "window": verdict.window_in_words(summary.window),
        "step": next_step(run, summary),
        "telling": telling_examples(run),
        "newly_broken": newly_broken_examples(run, summary.gate),
        "shown": shown_examples(run),
        "weakest": _weakest_classes(summary),
    }


def _weakest_classes(summary: CheckSummary) -> list[str]:
    """By the interval's upper end, so that a class that failed on ten rows comes before one that failed on one."""
    scores = {name: score for name, rows in summary.classes.items() if (score := rows[summary.headline])}
    # Many can tie at 0, and then the other scores decide.
    totals = {name: sum(score.upper for score in rows.values() if score) for name, rows in summary.classes.items()}
    if len(scores) <= _CLASSES_SHOWN:
        return sorted(scores, key=lambda name: (scores[name].upper, totals[name]))
    return sorted(scores, key=lambda name: (scores[name].high, totals[name]))[:_CLASSES_SHOWN]
