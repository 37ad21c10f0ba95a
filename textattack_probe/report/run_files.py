"""The files that a run derives from its results."""

import html
from dataclasses import asdict
from pathlib import Path

from textattack_probe.metrics.audit_view import AuditView, audit_view
from textattack_probe.metrics.summary import Summary
from textattack_probe.report import ci, verdict
from textattack_probe.report.examples import newly_broken_examples, shown_examples, telling_examples
from textattack_probe.report.misses import misses_in_words
from textattack_probe.report.next_step import next_step
from textattack_probe.report.rendering import render, write_rendered
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import JUNIT, MARKDOWN, PAGE, SUMMARY
from textattack_probe.runs.store import Run
from textattack_probe.utils.files import replacing

_CLASSES_SHOWN = 10


def write_run_files(run: Run, summary: Summary, *, blur: bool) -> None:
    audit = audit_view(run)
    write_record(run.folder / SUMMARY, asdict(summary) | (asdict(audit) if audit else {}))
    for name, text in ((MARKDOWN, ci.markdown(run.plan, summary)), (JUNIT, ci.junit(summary))):
        with replacing(run.folder / name) as file:
            file.write(text)
    write_page(run.folder / PAGE, run, summary, blur=blur)


def write_page(path: Path, run: Run, summary: Summary, *, blur: bool) -> None:
    write_rendered(path, "report.html", **_values(run, summary), blur=blur)


def notebook_html(run: Run, summary: Summary, *, blur: bool) -> str:
    """Return the page in a frame, so that its styles stay out of the notebook."""
    page = html.escape(render("report.html", **_values(run, summary), blur=blur))
    return f'<iframe sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0" srcdoc="{page}"></iframe>'


def _plots(plan: Plan, audit: AuditView) -> list[str]:
    from textattack_probe.report.plots import budget_plot  # Matplotlib is slow to import, and a check has no plot.

    words = "Words added, at most" if plan.task_rules.adds_text else "Words changed, at most"
    return [
        budget_plot(audit.by_word_budget, words, plan.score_name),
        budget_plot(audit.by_query_budget, "Queries to the model, at most", plan.score_name),
    ]


def _values(run: Run, summary: Summary) -> dict[str, object]:
    plan, audit = run.plan, audit_view(run)
    return {
        "plan": plan,
        "summary": summary,
        "audit": audit,
        "plots": _plots(plan, audit) if audit else [],
        "headline": verdict.headline(plan, summary),
        "explanation": verdict.explanation(plan, summary),
        "defense_verdict": verdict.defense_verdict(plan, summary),
        "certificate": verdict.certificate_in_words(plan, summary),
        "studies": verdict.studies_in_words(plan),
        "misses": misses_in_words(plan, summary),
        "language": verdict.language_in_words(plan),
        "window": verdict.window_in_words(summary.window),
        "step": next_step(run, summary),
        "telling": telling_examples(run, summary.weakest),
        "newly_broken": newly_broken_examples(run, summary.gate),
        "shown": shown_examples(run),
        "weakest_classes": _weakest_classes(summary),
    }


def _weakest_classes(summary: Summary) -> list[str]:
    """By the interval's upper end, so that a class that failed on ten rows comes before one that failed on one."""
    scores = {name: score for name, rows in summary.classes.items() if (score := rows[summary.weakest])}
    # Many can tie at 0, and then the other scores decide.
    totals = {name: sum(score.upper for score in rows.values() if score) for name, rows in summary.classes.items()}
    if len(scores) <= _CLASSES_SHOWN:
        return sorted(scores, key=lambda name: (scores[name].upper, totals[name]))
    return sorted(scores, key=lambda name: (scores[name].high, totals[name]))[:_CLASSES_SHOWN]
