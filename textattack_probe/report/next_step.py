"""What to do about a check's result, with one command that does it and works as it is printed."""

from dataclasses import dataclass, replace

from textattack_probe import __version__
from textattack_probe.metrics.regression import Verdict, is_too_few
from textattack_probe.metrics.summary import DID_HARM, HELPED, TRADED, Summary
from textattack_probe.options import Limits
from textattack_probe.report.wording import threat_in_words
from textattack_probe.runs.commands import check_command, defend_command, same_rows
from textattack_probe.runs.plan import LETTERS, Plan
from textattack_probe.runs.records import UNDEFENDED, Reason
from textattack_probe.runs.store import Run
from textattack_probe.text.passages import sentences
from textattack_probe.utils.counting import listed

_WORTH_A_REMEDY = 0.05
_THREATS_NAMED = 2
_FEWEST_FOR_A_BASELINE = 50
_ANOTHER_OUT = "Give the new run another --out."


@dataclass(frozen=True, slots=True)
class NextStep:
    """`advice` is in plain words, and `details` has the flags for whoever runs the command."""

    advice: str
    command: str = ""
    details: str = ""


def next_step(run: Run, summary: Summary) -> NextStep:
    plan, folder = run.plan, str(run.folder.resolve() if run.folder.name in ("", "..") else run.folder)
    gaps = {result.gap for result in run.results()}
    if not plan.language:
        return NextStep("This language cannot be checked.", details="If the texts are in another one, give --language.")
    if plan.model.doubt:
        return NextStep("Mend what keeps this model from a verdict, and check it again.", details=_ANOTHER_OUT)
    has_gaps = not summary.complete or any(result.error for result in run.results())
    if has_gaps and plan.version != __version__:
        return NextStep(
            f"Release {plan.version} left some of this run undone.", details="Run it again with another --out."
        )
    if Reason.REQUESTS in gaps:
        advice = "The limit on requests cut the attacks short. Run the same command again to go on from there."
        return NextStep(advice, details="--max-requests sets that limit.")
    if summary.errors or not (summary.complete or summary.gate):
        return NextStep("Once the model answers reliably, run the same command again. It does only what is missing.")
    if plan.is_audit:
        advice = (
            "These attacks have no limit, so almost any model falls. For scores that compare and a remedy, check it."
        )
        return NextStep(advice, check_command(plan, None, **same_rows(plan), out=f"{folder}-check"))
    if gaps & {Reason.TIME, Reason.QUERIES}:
        seconds = max(Limits.max_seconds, 2 * plan.limits.max_seconds) if Reason.TIME in gaps else None
        command = check_command(plan, None, **same_rows(plan), max_seconds=seconds, out=f"{folder}-full")
        return NextStep("Your limits cut the attacks short. Check again with room for them to finish.", command)
    if any(one.kind == "baseline" and one.verdict == Verdict.FAILED for one in summary.gate):
        return NextStep("Read the newly broken examples, and find what changed since the baseline.")
    findings = {effect.finding for effect in (summary.defense or {}).values()}
    if DID_HARM in findings and not findings & {HELPED, TRADED} and (bare := run.part(UNDEFENDED)):
        command = check_command(bare.plan, baseline=f"{folder}/{UNDEFENDED}", out=f"{folder}-next")
        return NextStep("Leave this defense out, or try another. The model without it can be your baseline.", command)
    if Reason.IGNORED in gaps:
        return NextStep(f"Make the model read the {listed(plan.model.ignored_columns)} that it is given.")
    harmful = harmful_threats(summary)
    if threats := [name for name in harmful if plan.threats[name].remedies]:
        return _defend(plan, summary, threats, folder)
    own = next(filter(None, (plan.threats[name].advice for name in harmful)), None)
    if own and own.command:
        advice, *details = sentences(own.text)
        return NextStep(advice, own.command, " ".join(details))
    step = _keep_as_baseline(plan, summary, folder)
    if harmful:
        opening = own.text if own else f"No defense is left to try on this model against {_in_words(plan, harmful)}."
        return replace(step, advice=f"{opening} {step.advice}")
    return step


def harmful_threats(summary: Summary) -> list[str]:
    """Return the threats that did enough harm to be worth a remedy, the most harmful first."""
    by_harm = sorted(summary.threats.items(), key=lambda pair: (pair[1].upper, pair[0] != summary.weakest))
    return [name for name, score in by_harm if score.changed > _WORTH_A_REMEDY * score.right_before]


def _keep_as_baseline(plan: Plan, summary: Summary, folder: str) -> NextStep:
    if any(score.is_mostly_undecided for score in summary.threats.values()):
        return NextStep("Too many examples are undecided for this run to be a baseline. The warnings say why.")
    if not summary.complete:
        return NextStep(
            "To keep this run as a baseline, finish it.", details="Run the same command without --stop-early."
        )
    sample = plan.sample
    if sample.examples < _FEWEST_FOR_A_BASELINE and sample.examples + sample.other_examples < plan.data.rows:
        command = check_command(plan, None, **same_rows(plan) | {"n": None, "out": f"{folder}-full"})
        advice = "This sample is too small to rely on. Check more rows, and keep that run as a baseline."
        return NextStep(advice, command, "If the sample does not grow, add rows to the data.")
    if is_too_few(sample.examples, len(plan.threats) + 2):  # The clean score and the false alarms are tested too.
        return NextStep("The data has too few rows for a baseline. Add some, and check it again.", details=_ANOTHER_OUT)
    command = check_command(plan, baseline=folder, out=f"{folder}-next")
    return NextStep("Keep this run as a baseline. The command fails a later version that does worse.", command)


def _defend(plan: Plan, summary: Summary, threats: list[str], folder: str) -> NextStep:
    """A defense must learn from other rows than the checked ones, or the next check would flatter it."""
    goal = f"Defend the model against {_in_words(plan, threats)}."
    command, sample = defend_command(plan, folder, f"{folder}-defense"), plan.sample
    letters = _about_letters(plan, threats)
    if sample.with_room == (sample.examples, sample.other_examples):
        advice = f"{goal} The command tries the defenses that are made for that, and keeps those that help."
        details = (
            f"It learns from the rows of {plan.data.name} that were not checked. With the model's training data in "
            f"their place it has more to learn from, and can retrain the model better.{letters}"
        )
        return NextStep(advice, command, details)
    other_data = f"To defend it with other labelled data, name that file in the place of {plan.data.name}: {command}"
    if not sample.with_room:
        baseline = _keep_as_baseline(plan, summary, folder)
        advice = f"{goal} That takes labelled rows that were not checked. Meanwhile: {baseline.advice}"
        return NextStep(advice, baseline.command, f"{baseline.details}{letters} {other_data}".strip())
    examples, others = sample.with_room
    fewer = {"n": examples, "other_rows": others or None, "stratify": None, "out": f"{folder}-part"}
    advice = (
        f"{goal} A defense learns from rows that were not checked, and too few are left. "
        "The command checks fewer rows, and then gives the command that defends."
    )
    return NextStep(advice, check_command(plan, None, **same_rows(plan) | fewer), f"{letters} {other_data}".strip())


def _in_words(plan: Plan, threats: list[str]) -> str:
    names = [threat_in_words(plan, name) for name in threats]
    if len(names) > _THREATS_NAMED + 1:
        names[_THREATS_NAMED:] = [f"{len(names) - _THREATS_NAMED} more threats"]
    return listed(names)


def _about_letters(plan: Plan, threats: list[str]) -> str:
    if not any(LETTERS in plan.threats[name].remedies for name in threats):
        return ""
    return (
        " This model counts whole words, so one changed letter hides a word from it. A model on runs of letters "
        '(analyzer="char_wb") usually loses fewer texts to changed spellings, and defend auto measures one.'
    )
