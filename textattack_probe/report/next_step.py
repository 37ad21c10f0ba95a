"""What to do about a check's result, with the commands that do it."""

from dataclasses import dataclass

from textattack_probe import __version__
from textattack_probe.metrics.regression import Verdict
from textattack_probe.metrics.summary import DID_HARM, HELPED, TRADED, Summary
from textattack_probe.options import Limits
from textattack_probe.runs.commands import check_command, defend_command, same_rows
from textattack_probe.runs.plan import LETTERS, Plan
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
    if plan.model.doubt:
        return NextStep("Mend what keeps this model from a verdict, and check it again with another --out.", [])
    has_gaps = not summary.complete or any(result.error for result in run.results())
    if has_gaps and plan.version != __version__:
        return NextStep(f"Release {plan.version} left some of this run undone. Run it again with another --out.", [])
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
    if threats := [name for name in harmful_threats(summary) if plan.threats[name].remedies]:
        return NextStep(_about_auto(plan, threats), [defend_command(plan, folder, f"{folder}-defense")])
    if any(score.is_mostly_undecided for score in summary.threats.values()):
        return NextStep("Too many examples are undecided for this run to be a baseline. The warnings say why.", [])
    if not summary.complete:
        return NextStep("To keep this run as a baseline, finish it: run the same command without --stop-early.", [])
    command = check_command(plan, baseline=folder, out=f"{folder}-next")
    return NextStep("Keep this run as a baseline. In CI, this fails a later version that does worse.", [command])


def harmful_threats(summary: Summary) -> list[str]:
    """Return the threats that did enough harm to be worth a remedy, the most harmful first."""
    by_harm = sorted(summary.threats.items(), key=lambda pair: (pair[1].upper, pair[0] != summary.weakest))
    return [name for name, score in by_harm if score.changed > _WORTH_A_REMEDY * score.right_before]


def _about_auto(plan: Plan, threats: list[str]) -> str:
    advice = (
        f"Defend the model against {listed(threats)}. This command tries the defenses that are made for that, and "
        "keeps those that help. Put your labelled training data in the place of TRAIN."
    )
    if any(LETTERS in plan.threats[name].remedies for name in threats):
        advice += (
            " This model counts whole words, so one changed letter hides a word from it. A model on runs of letters "
            '(analyzer="char_wb") usually loses fewer texts to changed spellings, and the command measures one.'
        )
    return advice
