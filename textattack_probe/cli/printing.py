"""Results as the terminal shows them."""

from collections.abc import Sequence

from textattack_probe.metrics.check_summary import CheckSummary
from textattack_probe.metrics.comparing import CLEAN, Comparison, scores_of_run, side_by_side
from textattack_probe.metrics.defended import DefenseFigures
from textattack_probe.metrics.false_alarms import SPECIFICITY
from textattack_probe.metrics.gate import Condition, verdict_of
from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.summary import Summary
from textattack_probe.report import verdict
from textattack_probe.report.ci import newly_broken
from textattack_probe.report.next_step import next_step
from textattack_probe.report.terminal import print_table, say
from textattack_probe.report.wording import difference, findings, number, percent, setting, with_interval
from textattack_probe.runs.records import Plan
from textattack_probe.runs.store import Run


def print_summary(run: Run, summary: Summary | CheckSummary) -> None:
    title = f"{summary.model} on {summary.examples} examples of {summary.data}"
    if isinstance(summary, CheckSummary):
        _print_check(run.plan, summary, title)
    else:
        _print_audit(run.plan, summary, title)
    if setup := verdict.setup(run.plan):
        say(setup)
    for warning in summary.warnings:
        say(f"Warning: {warning}")
    for message, count in summary.error_messages:
        say(f"Error ({count}x): {message}")
    if isinstance(summary, CheckSummary):
        step = next_step(run, summary)
        for line in (f"Next: {step.advice}", *(f"  {command}" for command in step.commands)):
            say(line)


def _print_check(plan: Plan, summary: CheckSummary, title: str) -> None:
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
    if summary.defense:
        header.append("Undefended")
        for name, effect in summary.defense.items():
            rows[name].append(percent(effect.undefended))
    if alarms := summary.false_alarms:
        rows["false alarms"] = [with_interval(alarms), "", "", str(alarms.undecided)]
    print_table(title, header, ([name, *cells] for name, cells in rows.items()))
    for name, one in summary.threats.items():
        if one.tricks:
            tricks = ([kind, with_interval(score)] for kind, score in one.tricks.items())
            print_table(f"{name}, each kind of trick by itself", ["", f"{summary.score} (95%)"], tricks)
    notes = (
        verdict.certificate_in_words(plan, summary),
        verdict.window_in_words(summary.window),
        verdict.defense_verdict(plan, summary),
        verdict.language_in_words(plan),
    )
    for note in filter(None, notes):
        say(note)


def _print_audit(plan: Plan, summary: Summary, title: str) -> None:
    rows = [[CLEAN, with_interval(summary.clean)]]
    for spec, attack in summary.attacks.items():
        scores = [with_interval(attack.worst_case), with_interval(attack.success_rate), percent(attack.coverage)]
        rows.append([spec, *scores, number(attack.passes, 0), str(attack.statuses["error"])])
    rows.append(["worst case", with_interval(summary.worst_case)])
    print_table(title, ["", f"{plan.score_name} (95%)", "Success (95%)", "Coverage", "Passes", "Errors"], rows)
    for spec, attack in summary.attacks.items():
        if attack.certified:
            say(f"Certified against every single typo of {spec}: {with_interval(attack.certified)}")
    if summary.defense:
        _print_defense(summary.defense, "Right" if plan.labels else plan.score_name)


def _print_defense(defense: DefenseFigures, score: str) -> None:
    rows = [
        [line.text, setting(line.setting), *map(with_interval, (line.right, line.wrong, line.abstained))]
        for line in defense.lines
    ]
    print_table("The defense, with 95% intervals", ["Text", "Model", score, "Wrong", "Abstained"], rows)
    for sentence in findings(defense):
        say(sentence)


def print_gate(conditions: Sequence[Condition]) -> None:
    if len(conditions) > 1:
        say(f"Gate {verdict_of(conditions)}.")
    for one in conditions:
        opening = f"  {one.verdict.capitalize()}" if len(conditions) > 1 else f"Gate {one.verdict}"
        say(f"{opening}: {one.message} {newly_broken(one)}".rstrip())


def print_comparison(runs: Sequence[Run], comparisons: Sequence[Comparison], notes: Sequence[str]) -> None:
    names = [str(run.folder) for run in runs]
    rows = [
        [row, *map(with_interval, scores), *(difference(one.differences.get(row)) for one in comparisons)]
        for row, scores in side_by_side(runs).items()
    ]
    header = ["", *names, *(f"{name} minus first" for name in names[1:])]
    print_table(f"{runs[0].plan.score_name} and paired differences in points, with 95% intervals", header, rows)
    for name, comparison in zip(names[1:], comparisons, strict=True):
        if comparison.standing:
            say(f"{name} beside the first, by the mean of the clean and the attacked score: {comparison.standing}.")
    for note in notes:
        say(f"Warning, {note}")


def print_transfer(
    runs: Sequence[Run], models: Sequence[str], columns: Sequence[list[dict[str, Score | None]]]
) -> None:
    rows = []
    for place, run in enumerate(runs):
        own = scores_of_run(run)
        for name in [CLEAN] * run.plan.labelled + run.plan.names + [SPECIFICITY] * bool(run.others()):
            replayed = (with_interval(column[place][name]) for column in columns)
            rows.append([f"{run.folder}: {name}", with_interval(own[name]), *replayed])
    title = f"{runs[0].plan.score_name} with 95% intervals. Rows are the stored texts, and columns the models."
    print_table(title, ["", "attacked model", *models], rows)
    say("A replayed text was not searched against its new model. Check that model to see how it holds up to a search.")
