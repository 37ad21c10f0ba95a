"""Tables for the terminal. Users' text is never read as Rich markup, and cannot send control codes."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from textattack_probe.audit.comparing import Comparison, side_by_side
from textattack_probe.audit.defended import DefenseFigures
from textattack_probe.audit.summary import Summary
from textattack_probe.report.wording import difference, findings, number, percent, score_name, setting, with_interval
from textattack_probe.task_names import CLASSIFICATION


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def say(text: str, *, error: bool = False) -> None:
    """One line that is never wrapped, so that a path in it can be copied."""
    Console(stderr=error, soft_wrap=True).print(Text(printable(text)))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, name in enumerate(header):
        table.add_column(Text(printable(name)), justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    say(title)
    console = Console()
    console.width = console.width if console.is_terminal else 400  # A log has no width to fold at.
    console.print(table)


def print_summary(summary: Summary) -> None:
    rows = [["clean", with_interval(summary.clean)]]
    for spec, attack in summary.attacks.items():
        scores = [with_interval(attack.worst_case), with_interval(attack.success_rate), percent(attack.coverage)]
        rows.append([spec, *scores, number(attack.passes, 0), str(attack.statuses["error"])])
    rows.append(["worst case", with_interval(summary.worst_case)])
    header = ["", f"{score_name(summary.task)} (95%)", "Success (95%)", "Coverage", "Passes", "Errors"]
    print_table(f"{summary.model} on {summary.examples} examples of {summary.data}", header, rows)
    for spec, attack in summary.attacks.items():
        if attack.certified:
            say(f"Certified against every single typo of {spec}: {with_interval(attack.certified)}")
    if summary.defense:
        _print_defense(summary.defense, "Right" if summary.task == CLASSIFICATION else "F1")
    for warning in summary.warnings:
        say(f"Warning: {warning}")
    for message, count in summary.error_messages:
        say(f"Error ({count}x): {message}")


def _print_defense(defense: DefenseFigures, score: str) -> None:
    rows = [
        [line.text, setting(line.setting), *map(with_interval, (line.right, line.wrong, line.abstained))]
        for line in defense.lines
    ]
    print_table("The defense, with 95% intervals", ["Text", "Model", score, "Wrong", "Abstained"], rows)
    for sentence in findings(defense):
        say(sentence)


def print_comparison(names: Sequence[str], summaries: Sequence[Summary], comparisons: Sequence[Comparison]) -> None:
    rows = [
        [row, *map(with_interval, scores), *(difference(one.differences.get(row)) for one in comparisons)]
        for row, scores in side_by_side(summaries).items()
    ]
    header = ["", *names, *(f"{name} minus first" for name in names[1:])]
    print_table(f"{score_name(summaries[0].task)} and paired differences in points, with 95% intervals", header, rows)
    for name, summary, comparison in zip(names, summaries, [None, *comparisons], strict=True):
        for warning in [*(comparison.warnings if comparison else []), *summary.warnings]:
            say(f"Warning, {name}: {warning}")
