"""An attack's result as Jupyter shows it."""

import html
from collections.abc import Mapping

from textattack.attack_results import AttackResult
from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.goal_functions.base import GradedResult
from textattack_probe.runtime.invisible import revealed
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import find_changes
from textattack_probe.text.labels import describe_labels
from textattack_probe.text.spans import Span

_EDITED = "background: rgb(230 90 40 / 0.25); text-decoration: underline"
_PLAIN = "font: inherit; white-space: pre-wrap; word-break: normal; background: none; margin: 0; padding: 0"


def verdict_of(result: AttackResult) -> str:
    return type(result).__name__.removesuffix("AttackResult")


def answer_of(side: GoalFunctionResult) -> str:
    """A class's name, or a reader's answer with its F1."""
    if isinstance(side, GradedResult):
        return str(side.summary)
    names = side.attacked_text.attack_attrs.get("label_names")
    if isinstance(side.output, list):
        return describe_labels(side.output, names)
    return str(names[side.output] if names and isinstance(side.output, int) else side.output)


def as_html(result: AttackResult) -> str:
    """The verdict, the original shaded by the words' importance, and the edits."""
    before, after = result.original_result, result.perturbed_result
    old, new = columns_of(before.attacked_text), columns_of(after.attacked_text)
    changes = find_changes(old, new)
    importance = result.search and result.search.importance
    weights = importance.weights if importance else {}
    rows = _row(before, _shades(weights) or {change.old_span: _EDITED for change in changes})
    if changes:
        rows += _row(after, {change.new_span: _EDITED for change in changes})
    cost = "1 query" if result.num_queries == 1 else f"{result.num_queries} queries"
    note = f"{cost}, shaded by {importance.ranking}" if weights else cost
    return f"<p><b>{verdict_of(result)}</b> <small>{note}</small></p><table>{rows}</table>"


def _shades(weights: Mapping[Span, float]) -> dict[Span, str]:
    greatest = max([1e-30, *weights.values()])
    return {span: f"background: rgb(40 145 220 / {0.55 * max(w, 0) / greatest:.2f})" for span, w in weights.items()}


def _row(side: GoalFunctionResult, styles: Mapping[Span, str]) -> str:
    columns, lines = columns_of(side.attacked_text), []
    for column, text in columns.items():
        line, position = f"<b>{html.escape(column.capitalize())}:</b> " if len(columns) > 1 else "", 0
        for span in (span for span in styles if span.column == column):
            line += html.escape(revealed(text[position : span.start]))
            line += f'<span style="{styles[span]}">{html.escape(revealed(span.read(columns)))}</span>'
            position = span.end
        lines.append(line + html.escape(revealed(text[position:])))
    # Outside <pre>, Jupyter would typeset all that lies between two dollar signs as mathematics.
    cells = f"<b>{html.escape(answer_of(side))}</b>", "\n".join(lines)
    row = "".join(f'<td style="text-align: left"><pre style="{_PLAIN}">{cell}</pre></td>' for cell in cells)
    return f"<tr>{row}</tr>"
