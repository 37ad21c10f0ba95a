"""What to do about a check's result, with the commands that do it."""

import json
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from textattack_probe.engine.request import CHECK_SECONDS
from textattack_probe.metrics.check_summary import CheckSummary
from textattack_probe.metrics.regression import Verdict
from textattack_probe.report.verdict import DID_HARM, defense_finding
from textattack_probe.runs.records import UNDEFENDED, Plan, Reason
from textattack_probe.runs.store import Run
from textattack_probe.tasks.names import STANDARD
from textattack_probe.text.labels import abstain_class

_WORTH_A_REMEDY = 0.05
_NAMES = {"text_columns": "text_column"}
_ALSO_FOR_TRAINING = (
    "text_column",
    "label_column",
    "labels",
    "label_threshold",
    "language",
    "multi_label",
    "no_answer",
    "trust_code",
)
_OPPOSITES = {"header": "--no-header", "multi_label": "--single-label", "no_answer": "--must-answer"}


@dataclass(frozen=True, slots=True)
class NextStep:
    advice: str
    commands: list[str]


def next_step(run: Run, summary: CheckSummary) -> NextStep:
    plan, folder = run.plan, str(run.folder.resolve() if run.folder.name in ("", "..") else run.folder)
    if not plan.language_supported:
        return NextStep("This language cannot be checked. If the texts are in another one, give --language.", [])
    if any(result.gap == Reason.REQUESTS for result in run.results()):
        return NextStep("--max-requests cut the attacks short. Run the same command again to go on from there.", [])
    if summary.errors or not (summary.complete or summary.gate):
        return NextStep(
            "Once the model answers reliably, run the same command again. It does only what is missing.", []
        )
    if limits := {result.gap for result in run.results()} & {Reason.TIME, Reason.QUERIES}:
        seconds = {"max_seconds": max(CHECK_SECONDS, 2 * plan.max_seconds)} if Reason.TIME in limits else {}
        command = _check(plan, None, _same_test(plan) | seconds | {"out": f"{folder}-full"})
        return NextStep("Your limits cut the attacks short. Check again with room for them to finish.", [command])
    if any(one.kind == "baseline" and one.verdict == Verdict.FAILED for one in summary.gate):
        return NextStep("Read the newly broken examples, and find what changed since the baseline.", [])
    if defense_finding(plan, summary) == DID_HARM and (bare := run.part(UNDEFENDED)):
        command = _check(bare.plan, None, {"baseline": f"{folder}/{UNDEFENDED}", "out": f"{folder}-next"})
        return NextStep("Leave this defense out, or try another. The model without it can be your baseline.", [command])
    if remedy := _remedy(plan, summary):
        defended = f"{folder}-defense"
        commands = [
            _defend(plan, remedy, defended),
            _check(plan, defended, _same_test(plan) | {"out": f"{folder}-defended"}),
        ]
        advice = (
            f"Add a defense, and check whether it helps: {remedies_in_words(plan, summary)}. "
            "Put your labelled training data in the place of TRAIN."
        )
        return NextStep(advice, commands)
    if not summary.complete:
        return NextStep("To keep this run as a baseline, finish it: run the same command without --stop-early.", [])
    command = _check(plan, None, {"baseline": folder, "out": f"{folder}-next"})
    return NextStep("Keep this run as a baseline. In CI, this fails a later version that does worse.", [command])


def _remedy(plan: Plan, summary: CheckSummary) -> list[str]:
    """For the threat that does most harm, of those that have one."""
    by_harm = sorted([plan.headline, *plan.threats], key=lambda name: -summary.threats[name].changed)
    for name in by_harm:
        if remedy := remedy_for(name, plan, summary):
            return remedy
    return []


def remedy_for(name: str, plan: Plan, summary: CheckSummary) -> list[str]:
    """The arguments of `defend` that answer a threat, if it did harm and the model can take them."""
    threat, score = plan.threats[name], summary.threats[name]
    if abstain_class(plan.labels) or score.changed <= _WORTH_A_REMEDY * score.right_before:
        return []
    return list(threat["remedy"] or threat["training_remedy"])


def remedies_in_words(plan: Plan, summary: CheckSummary) -> str:
    threats: dict[str, list[str]] = defaultdict(list)
    for name in plan.threats:
        if remedy := remedy_for(name, plan, summary):
            threats[remedy[0]].append(name)
    return "; ".join(f"{kind} answers {' and '.join(names)}" for kind, names in threats.items())


def _same_test(plan: Plan) -> dict[str, Any]:
    threats = None if tuple(plan.names) == plan.kind.standard_threats else plan.names
    return {
        "threats": threats,
        "n": plan.examples,
        "seed": plan.seed,
        "effort": None if plan.effort == STANDARD else plan.effort,
        "keep": plan.keep,
        "padding": plan.padding_source,
    }


def _input_flags(plan: Plan) -> dict[str, Any]:
    flags = {_NAMES.get(name, name): value for name, value in plan.data_options.items()}
    return flags | {
        "language": None if plan.language == "en" else plan.language,
        "detect": plan.detect,
        "threshold": [f"{name}={value}" for name, value in plan.thresholds.items()],
        "no_answer": plan.no_answer if plan.no_answer_given else None,
        "trust_code": plan.trust_code or None,
    }


def _model_flags(plan: Plan) -> dict[str, Any]:
    return {name: json.dumps(v) if isinstance(v, dict | list) else v for name, v in plan.model_options.items()}


def _check(plan: Plan, model: str | None, options: dict[str, Any]) -> str:
    options = _input_flags(plan) | _model_flags(plan) | options
    if plan.in_memory or plan.data_in_memory:
        return _python("check", [repr(model) if model else "model", "data"], options)
    return _shell(["check", model or plan.model, plan.data], options)


def _defend(plan: Plan, remedy: Sequence[str], out: str) -> str:
    kind, flag, value = [*remedy, "", ""][:3]
    taken = (*_ALSO_FOR_TRAINING, *(("detect", "threshold") if kind == "windows" else ()))
    options = {name: given for name, given in _input_flags(plan).items() if name in taken}
    options |= {flag.removeprefix("--"): value or True} if flag else {}
    if plan.in_memory or plan.data_in_memory:
        return _python("defend", [repr(kind), "model", "TRAIN"], options | {"out": out})
    return _shell(["defend", kind, plan.model, "TRAIN"], options | {"out": out})


def _python(function: str, arguments: Sequence[str], options: dict[str, Any]) -> str:
    keywords = [f"{name}={value!r}" for name, value in options.items() if value or value is False]
    return f"textattack_probe.{function}({', '.join([*arguments, *keywords])})"


def _shell(arguments: Sequence[str], options: dict[str, Any]) -> str:
    words = ["textattack-probe", *(f"./{word}" if word.startswith("-") else word for word in arguments)]
    for name, given in options.items():
        flag = {"n": "-n", "threats": "--threat"}.get(name, f"--{name.replace('_', '-')}")
        values = [",".join(given)] if name == "labels" else given if isinstance(given, list) else [given]
        words += [_OPPOSITES[name]] if given is False else []
        for value in filter(None, values):
            words += [flag] if value is True else [flag, str(value)]
    return shlex.join(words)
