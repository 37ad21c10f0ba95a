"""A check as Markdown and as JUnit XML. They name examples by id and quote none, since CI shows them to everyone."""

import re
from dataclasses import replace
from xml.etree import ElementTree

from textattack_probe.metrics.gate import Condition
from textattack_probe.metrics.regression import Verdict
from textattack_probe.metrics.summary import Summary
from textattack_probe.report.misses import misses_in_words
from textattack_probe.report.verdict import (
    defense_verdict,
    defenses_in_words,
    explanation,
    headline,
    language_in_words,
    setup,
    studies_in_words,
    window_in_words,
)
from textattack_probe.report.wording import with_interval
from textattack_probe.runs.plan import CLEAN, Plan

_IDS_LISTED = 20
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def newly_broken(condition: Condition, most: int | None = _IDS_LISTED) -> str:
    ids = condition.newly_broken[:most]
    rest = len(condition.newly_broken) - len(ids)
    return f"Newly broken: {', '.join(ids)}{f' and {rest} more' if rest else ''}." if ids else ""


def markdown(plan: Plan, summary: Summary) -> str:
    lines = [f"### {_escaped(headline(plan, summary))}", "", _escaped(explanation(plan, summary)), ""]
    lines += [_escaped(f"Model: {summary.model}. Data: {summary.examples} examples of {summary.data}."), ""]
    lines += [f"| Threat | {summary.score} (95% interval) | Undecided |", "|---|---|---|"]
    rows = {"none": summary.clean, **summary.threats}
    lines += [
        f"| {_escaped(name)} | {with_interval(score)} | {score.undecided} |" for name, score in rows.items() if score
    ]
    if alarms := summary.false_alarms:
        lines += ["", f"False alarms: {with_interval(alarms)} of {alarms.count} other rows."]
    if hard := summary.hard_negatives:
        lines += ["", f"False alarms on hard negatives: {with_interval(hard)} of {hard.count}."]
    for name, threat in summary.threats.items():
        if threat.tricks:
            lines += ["", f"| Kind, under {name} | {summary.score} (95% interval) |", "|---|---|"]
            lines += [f"| {_escaped(kind)} | {with_interval(score)} |" for kind, score in threat.tricks.items()]
    if summary.figures:
        names = [CLEAN, *summary.threats]
        lines += ["", f"| Beside the score | {' | '.join(map(_escaped, names))} |", "|---" * (1 + len(names)) + "|"]
        for title, own in summary.figures.items():
            lines.append(f"| {_escaped(title)} | {' | '.join(with_interval(own.get(name)) for name in names)} |")
    window = summary.window
    if window and window.error:  # An exception's message may quote a text.
        window = replace(window, error=window.error.partition(":")[0])
    notes = misses_in_words(plan, summary), window_in_words(window), setup(plan), language_in_words(plan)
    for note in filter(None, (*studies_in_words(plan), *notes)):
        lines += ["", _escaped(note)]
    if helped := defense_verdict(plan, summary):
        lines += ["", _escaped(f"{helped} {defenses_in_words(plan)}")]
    if summary.verdict:
        lines += ["", f"**Gate {summary.verdict}.**", ""]
        for one in summary.gate:
            lines.append(
                f"- {one.verdict.capitalize()}: {_escaped(one.message)} {_escaped(newly_broken(one))}".rstrip()
            )
    if summary.warnings:
        lines += ["", "Warnings:", "", *(f"- {_escaped(warning)}" for warning in summary.warnings)]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    """No markup, link or mention survives."""
    one_line = " ".join(_NOT_IN_XML.sub(" ", text).split())
    return re.sub(r"[\\`*_\[\]<>|&~#$]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line).replace("@", "@\u200b")


def junit(summary: Summary) -> str:
    """A test for each of the gate's conditions. A score without one is skipped, so that it cannot look like a pass."""
    suite = ElementTree.Element("testsuite", name="textattack-probe", time=f"{summary.attack_seconds:.1f}")
    for condition in summary.gate:
        case = ElementTree.SubElement(suite, "testcase", classname=condition.kind, name=condition.name)
        tag = {Verdict.FAILED: "failure", Verdict.INCONCLUSIVE: "error"}.get(Verdict(condition.verdict))
        detail = (
            ElementTree.SubElement(case, tag, message=condition.message)
            if tag
            else ElementTree.SubElement(case, "system-out")
        )
        detail.text = _NOT_IN_XML.sub(" ", f"{condition.message} {newly_broken(condition, None)}".rstrip())
    for name, score in summary.threats.items():
        if all(condition.name != name for condition in summary.gate):
            case = ElementTree.SubElement(suite, "testcase", classname="score", name=name)
            ElementTree.SubElement(case, "skipped", message=f"No gate is set. {summary.score}: {with_interval(score)}")
    for attribute, path in {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{path}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
