"""Attack results that print by offsets.

TextAttack's own ask langdetect first, which raises on a text without letters, and then re-edit the text to colour it,
which raises on a literal `<SPLIT>`. Its CSV logger writes the class name, so ours keep the stock names.
"""

import html
from collections.abc import Mapping, Sequence

from textattack import attack_results
from textattack.shared.utils import color_text

from textattack_probe.attack_recipes.notebook import answer_of, as_html, verdict_of
from textattack_probe.goal_functions.base import GradedResult, SummaryRows
from textattack_probe.runtime.invisible import revealed
from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import find_changes
from textattack_probe.text.spans import Span


class ProbeResult(attack_results.AttackResult):
    passes: int | None = None
    screening_passes = 0
    truncated = False
    search: SearchRecord | None = None

    def diff_color(self, color_method: str | None = None) -> tuple[str, str]:
        before, after = self.original_result, self.perturbed_result
        old, new = columns_of(before.attacked_text), columns_of(after.attacked_text)
        changes = find_changes(old, new)
        return (
            _marked(old, [change.old_span for change in changes], before.get_text_color_input(), color_method),
            _marked(new, [change.new_span for change in changes], after.get_text_color_perturbed(), color_method),
        )

    def __repr__(self) -> str:
        before, after = answer_of(self.original_result), answer_of(self.perturbed_result)
        return f"<{verdict_of(self)}: {before} -> {after}>"

    def _repr_html_(self) -> str:
        return as_html(self)

    @staticmethod
    def mend_summary(rows: SummaryRows, results: Sequence["ProbeResult"]) -> SummaryRows:
        """The stock runner's summary table, without its `nan`s and with what it does not know."""
        rows = [row for row in rows if not str(row[1]).startswith("nan")]
        if isinstance(results[0].original_result, GradedResult):
            rows = results[0].original_result.mend_summary(rows, results)
        attacked = [result for result in results if not isinstance(result, SkippedAttackResult)]
        if passes := [result.passes for result in attacked if result.passes is not None]:
            rows.append(["Avg num passes:", round(sum(passes) / len(passes), 2)])
        if screened := sum(result.screening_passes for result in attacked):
            rows.append(["Of those, screening:", round(screened / len(attacked), 2)])
        if certified := [r.search.certified for r in attacked if r.search and r.search.certified is not None]:
            rows.append(["Number of certified texts:", sum(certified)])
        if truncated := sum(result.truncated for result in results):
            rows.append(["Number of truncated texts:", truncated])
        return rows


class SuccessfulAttackResult(ProbeResult, attack_results.SuccessfulAttackResult):
    pass


class FailedAttackResult(ProbeResult, attack_results.FailedAttackResult):
    def str_lines(self, color_method: str | None = None) -> tuple[str, ...]:
        """A reader can lose part of its answer without failing, so its log shows what was added and answered."""
        lines: tuple[str, ...] = tuple(super().str_lines(color_method))
        after = self.perturbed_result
        if not isinstance(after, GradedResult) or after.attacked_text.text == self.original_result.attacked_text.text:
            return lines
        return f"{lines[0]} {after.get_colored_output(color_method)}", *self.diff_color(color_method)


class SkippedAttackResult(ProbeResult, attack_results.SkippedAttackResult):
    pass


class MaximizedAttackResult(ProbeResult, attack_results.MaximizedAttackResult):
    pass


_OURS = {cls.__name__: cls for cls in ProbeResult.__subclasses__()}


def as_our_result(result: attack_results.AttackResult) -> ProbeResult:
    result.__class__ = _OURS[type(result).__name__]
    ours: ProbeResult = result
    return ours


def _marked(columns: Mapping[str, str], spans: list[Span], color: str, method: str | None) -> str:
    def escape(text: str) -> str:
        shown = revealed(text) if method in ("ansi", "html") else text  # A file gets the text as the model did.
        return html.escape(shown) if method == "html" else shown

    lines = []
    for column, text in columns.items():
        line, position = "", 0
        for span in spans:
            if span.column == column and (words := span.read(columns).strip()):
                start = text.index(words, span.start)
                line += escape(text[position:start]) + color_text(escape(words), color, method)
                position = start + len(words)
        name = color_text(escape(column.capitalize()), ("bold", "underline"), None if method == "file" else method)
        lines.append((f"{name}: " if len(columns) > 1 else "") + line + escape(text[position:]))
    return "\n".join(lines)
