"""The files that a run derives from its results."""

import html
from dataclasses import asdict
from pathlib import Path

from textattack_probe.metrics.audit_view import AuditView, audit_view
from textattack_probe.metrics.summary import Summary
from textattack_probe.report import ci, verdict
from textattack_probe.report.causes import grouped_failures
from textattack_probe.report.classes import ROWS_SHOWN, class_rows, untested_classes
from textattack_probe.report.examples import OUTCOMES, excerpt, newly_broken_examples, shown_examples
from textattack_probe.report.misses import misses_in_words
from textattack_probe.report.next_step import next_step
from textattack_probe.report.rendering import render, write_rendered
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.plan import CLEAN, Plan
from textattack_probe.runs.records import JUNIT, MARKDOWN, PAGE, SUMMARY
from textattack_probe.runs.review import review_table
from textattack_probe.runs.store import Run
from textattack_probe.text.passages import sentences
from textattack_probe.utils.files import replacing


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
    style = "width: 100%; height: 640px; border: 0"
    return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'


def _plots(plan: Plan, audit: AuditView) -> list[str]:
    from textattack_probe.report.plots import budget_plot  # Matplotlib is slow to import, and a check has no plot.

    words = "Words added, at most" if plan.task_rules.adds_text else "Words changed, at most"
    return [
        budget_plot(audit.by_word_budget, words, plan.score_name),
        budget_plot(audit.by_query_budget, "Queries to the model, at most", plan.score_name),
    ]


def _values(run: Run, summary: Summary) -> dict[str, object]:
    plan, audit = run.plan, audit_view(run)
    groups = grouped_failures(plan, run.results())
    shown, not_shown = shown_examples(run, groups, summary.weakest)
    return {
        "plan": plan,
        "summary": summary,
        "audit": audit,
        "titles": {CLEAN: "No attack"} | {name: threat.description for name, threat in plan.threats.items()},
        "plots": _plots(plan, audit) if audit else [],
        "headline": verdict.headline(plan, summary),
        "explanation": verdict.explanation(plan, summary, plain=True),
        "defense_verdict": verdict.defense_verdict(plan, summary, plain=True),
        "defenses": verdict.defenses_in_words(plan),
        "certificate": verdict.certificate_in_words(plan, summary),
        "studies": verdict.studies_in_words(plan),
        "misses": misses_in_words(plan, summary),
        "language": verdict.language_in_words(plan),
        "window": verdict.window_in_words(summary.window),
        "plain_warnings": _plain_warnings(plan, summary),
        "step": next_step(run, summary),
        "causes": [(number, group, excerpt(group, plan)) for number, group in enumerate(groups)],
        "newly_broken": newly_broken_examples(run, summary.gate),
        "shown": shown,
        "not_shown": not_shown,
        "outcomes": OUTCOMES,
        "review": review_table(run.stored_results(), plan, run.review),
        "verdicts": run.review,
        "folder": str(run.folder),
        "classes": class_rows(summary),
        "classes_shown": ROWS_SHOWN,
        "untested": untested_classes(plan, summary),
    }


def _plain_warnings(plan: Plan, summary: Summary) -> list[str]:
    """Return the first sentence of each warning, unless that names a flag or a threat by its code."""
    openings = (sentences(warning)[0] for warning in summary.warnings)
    return [one for one in openings if "--" not in one and not any(name in one for name in plan.threats)]
