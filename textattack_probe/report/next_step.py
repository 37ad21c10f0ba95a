"""What to do about a check's result, with the commands that do it."""

from collections import defaultdict
from dataclasses import dataclass

from textattack_probe.metrics.regression import Verdict
from textattack_probe.metrics.summary import DID_HARM, HELPED, TRADED, Summary
from textattack_probe.options import Limits
from textattack_probe.runs.commands import check_command, defend_command, same_rows
from textattack_probe.runs.plan import Plan, Remedy
from textattack_probe.runs.records import UNDEFENDED, Reason
from textattack_probe.runs.store import Run
from textattack_probe.utils.counting import listed

_WORTH_A_REMEDY = 0.05


@dataclass(frozen=True, slots=True)
class NextStep:
    advice: str
    commands: list[str]


def next_step(run: Run, summary: Summary) -> NextStep:
    plan, folder = run.plan, str(run.folder.resolve() if run.folder.name in ("", "..") else run.folder)
    if not plan.language:
        return NextStep("This language cannot be checked. If the texts are in another one, give --language.", [])
    if any(result.gap == Reason.REQUESTS for result in run.results()):
        return NextStep("--max-requests cut the attacks short. Run the same command again to go on from there.", [])
    if summary.errors or not (summary.complete or summary.gate):
        return NextStep(
            "Once the model answers reliably, run the same command again. It does only what is missing.", []
        )
    if plan.is_audit:
        advice = (
            "These attacks have no limit, so almost any model falls. For scores that compare and a remedy, check it."
        )
        return NextStep(advice, [check_command(plan, None, **same_rows(plan), out=f"{folder}-check")])
    if limits := {result.gap for result in run.results()} & {Reason.TIME, Reason.QUERIES}:
        seconds = max(Limits.max_seconds, 2 * plan.limits.max_seconds) if Reason.TIME in limits else None
        command = check_command(plan, None, **same_rows(plan), max_seconds=seconds, out=f"{folder}-full")
        return NextStep("Your limits cut the attacks short. Check again with room for them to finish.", [command])
    if any(one.kind == "baseline" and one.verdict == Verdict.FAILED for one in summary.gate):
        return NextStep("Read the newly broken examples, and find what changed since the baseline.", [])
    findings = {effect.finding for effect in (summary.defense or {}).values()}
    if DID_HARM in findings and not findings & {HELPED, TRADED} and (bare := run.part(UNDEFENDED)):
        command = check_command(bare.plan, baseline=f"{folder}/{UNDEFENDED}", out=f"{folder}-next")
        return NextStep("Leave this defense out, or try another. The model without it can be your baseline.", [command])
    if any(result.gap == Reason.IGNORED for result in run.results()):
        return NextStep(f"Make the model read the {listed(plan.model.ignored_columns)} that it is given.", [])
    if remedies := _remedies(plan, summary):
        defended = f"{folder}-defense"
        needs_trust = plan.model.is_code or "trust_code" in plan.options
        commands = [
            defend_command(plan, next(iter(remedies.values())), defended),
            check_command(plan, defended, **same_rows(plan), trust_code=needs_trust, out=f"{folder}-defended"),
        ]
        advice = (
            f"Add a defense, and check whether it helps. {_in_words(remedies)} "
            "Put your labelled training data in the place of TRAIN."
        )
        return NextStep(advice, commands)
    if not summary.complete:
        return NextStep("To keep this run as a baseline, finish it: run the same command without --stop-early.", [])
    command = check_command(plan, baseline=folder, out=f"{folder}-next")
    return NextStep("Keep this run as a baseline. In CI, this fails a later version that does worse.", [command])


def _remedies(plan: Plan, summary: Summary) -> dict[str, Remedy]:
    """Return the remedies of the threats that did harm, the most harmful first."""
    by_harm = sorted(summary.threats.items(), key=lambda pair: (pair[1].upper, pair[0] != summary.weakest))
    harmful = [name for name, score in by_harm if score.changed > _WORTH_A_REMEDY * score.right_before]
    return {name: remedy for name in harmful if (remedy := plan.threats[name].remedy) and not plan.abstain_class}


def _in_words(remedies: dict[str, Remedy]) -> str:
    threats: dict[str, list[str]] = defaultdict(list)
    for name, remedy in remedies.items():
        threats[remedy.kind].append(name)
    return " ".join(f"The {kind} defense is made for {listed(names)}." for kind, names in threats.items())
