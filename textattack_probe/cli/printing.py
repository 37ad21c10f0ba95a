"""Results as the terminal shows them."""

from collections.abc import Sequence
from pathlib import Path

from textattack_probe.metrics.audit_view import AuditView, audit_view
from textattack_probe.metrics.comparison import scores_of_run
from textattack_probe.metrics.gate import Condition, verdict_of
from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.summary import Summary
from textattack_probe.report import verdict
from textattack_probe.report.ci import newly_broken
from textattack_probe.report.comparison_page import SideBySide
from textattack_probe.report.next_step import next_step
from textattack_probe.report.terminal import print_table, say
from textattack_probe.report.wording import difference, findings, number, percent, setting, with_interval
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, WORST_CASE, Plan
from textattack_probe.runs.store import Run


def print_run(run: Run, summary: Summary, page: Path) -> None:
    audit = audit_view(run)
    _print_scores(run.plan, summary, audit)
    if audit:
        _print_attacks(run.plan, audit)
    if setup := verdict.setup(run.plan):
        say(setup)
    for warning in summary.warnings:
        say(f"Warning: {warning}")
    for message, count in summary.error_messages:
        say(f"Error ({count}x): {message}")
    step = next_step(run, summary)
    for line in filter(
        None, [f"Next: {step.advice}", step.command and f"  {step.command}", step.details, f"Report: {page}"]
    ):
        say(line)
    _print_gate(summary.gate)


def _print_scores(plan: Plan, summary: Summary, audit: AuditView | None) -> None:
    say(f"{verdict.headline(plan, summary)}.")
    say(f"{verdict.explanation(plan, summary)}\n")
    header = ["", f"{summary.score} (95%)", "Broken", "Held", "Undecided"]
    rows = {CLEAN: [with_interval(summary.clean), "", "", str(summary.clean.undecided)]} if summary.clean else {}
    for name, one in summary.threats.items():
        rows[name] = [with_interval(one), str(one.broken), str(one.held), str(one.undecided)]
    if summary.clean_abstained:
        header += ["Abstained", "Wrong"]
        rows.get(CLEAN, []).extend([percent(summary.clean_abstained), ""])
        for name, one in summary.threats.items():
            rows[name] += [percent(one.abstained), percent(one.wrong)]
    if audit and audit.worst_case:
        rows[WORST_CASE] = [with_interval(audit.worst_case), "", "", str(audit.worst_case.undecided)]
        rows[WORST_CASE] += [""] * (len(header) - 1 - len(rows[WORST_CASE]))
    if summary.defense:
        header += ["Undefended", "The defense"]
        for name, effect in summary.defense.items():
            rows[name] += [percent(effect.undefended), effect.finding]
    for name, alarms in (("false alarms", summary.false_alarms), ("hard negatives flagged", summary.hard_negatives)):
        if alarms:
            rows[name] = [with_interval(alarms), "", "", str(alarms.undecided)]
    title = f"{summary.model} on {summary.examples} examples of {summary.data}"
    print_table(title, header, ([name, *cells] for name, cells in rows.items()))
    if figures := summary.figures:
        names = [CLEAN, *plan.threats]
        lines = ([title, *(with_interval(own.get(name)) for name in names)] for title, own in figures.items())
        print_table("Beside the score (95%)", ["", *names], lines)
    for name, one in summary.threats.items():
        if one.tricks:
            tricks = ([kind, with_interval(score)] for kind, score in one.tricks.items())
            print_table(f"{name}, each kind by itself", ["", f"{summary.score} (95%)"], tricks)
    notes = (
        *verdict.studies_in_words(plan),
        verdict.certificate_in_words(plan, summary),
        verdict.window_in_words(summary.window),
        verdict.defense_verdict(plan, summary),
        verdict.defenses_in_words(plan),
        verdict.language_in_words(plan),
    )
    for note in filter(None, notes):
        say(note)


def _print_attacks(plan: Plan, audit: AuditView) -> None:
    rows = [
        [
            spec,
            with_interval(one.success_rate),
            percent(one.coverage),
            number(one.passes, 0),
            str(one.statuses["error"]),
        ]
        for spec, one in audit.attacks.items()
    ]
    print_table("The attacks' success and cost", ["", "Success (95%)", "Coverage", "Passes", "Errors"], rows)
    for spec, attack in audit.attacks.items():
        if attack.certified:
            say(f"Certified against every single typo of {spec}: {with_interval(attack.certified)}")
    if audit.defense:
        header = ["Text", "Model", "Right" if plan.labels else plan.score_name, "Wrong", "Abstained"]
        rows = [
            [line.text, setting(line.setting), *map(with_interval, (line.right, line.wrong, line.abstained))]
            for line in audit.defense.lines
        ]
        print_table("The defense, with 95% intervals", header, rows)
        for sentence in findings(audit.defense):
            say(sentence)


def _print_gate(conditions: Sequence[Condition]) -> None:
    if len(conditions) > 1:
        say(f"Gate {verdict_of(conditions)}.")
    for one in conditions:
        opening = f"  {one.verdict.capitalize()}" if len(conditions) > 1 else f"Gate {one.verdict}"
        say(f"{opening}: {one.message} {newly_broken(one)}".rstrip())


def print_comparison(runs: Sequence[Run], view: SideBySide, notes: Sequence[str], page: Path) -> None:
    say(f"{view.headline}.")
    say(f"{view.reason}\n")
    header = ["", *view.names, *(f"{name} minus first" for name in view.names[1:])]
    tables = {runs[0].plan.score_name: view.rows, "False alarms": [view.false_alarms] if view.false_alarms else []}
    for title, rows in tables.items():
        if cells := [[row.name, *map(with_interval, row.scores), *map(difference, row.differences)] for row in rows]:
            print_table(f"{title} and paired differences in points, with 95% intervals", header, cells)
    for note in notes:
        say(f"Warning, {note}")
    say(f"Report: {page}")


def print_transfer(
    runs: Sequence[Run], models: Sequence[str], columns: Sequence[list[dict[str, Score | None]]]
) -> None:
    rows: list[list[str]] = []
    harmless: list[list[str]] = []
    for place, run in enumerate(runs):
        own = scores_of_run(run)
        for name in columns[0][place]:
            scores = [own[name], *(column[place][name] for column in columns)]
            (harmless if name == SPECIFICITY else rows).append([f"{run.folder}: {name}", *map(with_interval, scores)])
    title = f"{runs[0].plan.score_name} with 95% intervals. Rows are the stored texts, and columns the models."
    header = ["", "attacked model", *models]
    print_table(title, header, rows)
    if harmless:
        print_table("Specificity: the share of the harmless rows that a model leaves unflagged.", header, harmless)
    say(
        "A replayed text was not searched against its new model, and a row that the attacked model got wrong is "
        "replayed clean. Both flatter the new model, so check it to see how it holds up to a search."
    )
