"""Self-contained HTML pages. Everything that a user wrote goes through Jinja's escaping."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from textattack_probe.audit.comparing import Comparison, side_by_side
from textattack_probe.audit.store import Run
from textattack_probe.audit.summary import Summary
from textattack_probe.report import wording
from textattack_probe.report.examples import shown_examples
from textattack_probe.report.plots import budget_plot
from textattack_probe.utils.files import replacing

_WHAT_IT_DOES = {
    "probe-char": "typos in the words that matter most",
    "probe-word": "words swapped for others that fit",
    "probe-word-pos": "words swapped, keeping the part of speech",
    "probe-min-edit": "the fewest changed characters",
    "probe-exhaustive": "every single typo",
    "add-sent": "a misleading sentence after the passage",
    "add-one-sent": "one misleading sentence, chosen blind",
    "add-sent-mod": "a misleading sentence before the passage",
    "add-sent-diverse": "a misleading sentence anywhere",
    "add-any": "ten searched words after the passage",
    "add-any-guided": "jumbled question words and a fake answer",
    "add-common": "ten searched common words after the passage",
}


def _write(path: Path, template: str, **values: Any) -> None:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=wording.percent,
        interval=wording.interval,
        difference=wording.difference,
        number=wording.number,
        setting=wording.setting,
        findings=wording.findings,
        described=lambda spec: _WHAT_IT_DOES.get(spec.partition("^")[0], ""),
    )
    with replacing(path) as file:
        file.writelines(environment.get_template(template).generate(**values))


def write_report(path: Path, run: Run, summary: Summary) -> None:
    score = wording.score_name(summary.task)
    words = "Words changed, at most" if run.plan.labels else "Words added, at most"
    plots = [
        budget_plot(summary.by_word_budget, words, score),
        budget_plot(summary.by_query_budget, "Queries to the model, at most", score),
    ]
    _write(path, "report.html", plan=run.plan, summary=summary, score=score, plots=plots, shown=shown_examples(run))


def write_comparison(
    path: Path, runs: Sequence[Run], summaries: Sequence[Summary], comparisons: Sequence[Comparison]
) -> None:
    """`comparisons` has one entry for each run after the first."""
    _write(
        path,
        "comparison.html",
        names=[str(run.folder) for run in runs],
        summaries=summaries,
        comparisons=comparisons,
        rows=side_by_side(summaries),
        classes=list(dict.fromkeys(name for summary in summaries for name in summary.classes)),
        score=wording.score_name(summaries[0].task),
    )
