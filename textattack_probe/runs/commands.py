"""The commands that a report suggests. They are written from a run's options, by the options' declarations."""

import re
import shlex
from collections.abc import Mapping, Sequence

from textattack_probe.options import CheckOptions, DefendOptions
from textattack_probe.runs.plan import Plan
from textattack_probe.utils.declarations import Options, declarations, flag_values


def same_rows(plan: Plan) -> dict[str, object]:
    """Return the keywords that test a run's rows under its threats, where no baseline does that."""
    is_standard = plan.is_audit or tuple(plan.threats) == plan.task_rules.standard_threats
    return {"threats": None if is_standard else _threats_of(plan), "n": plan.sample.examples, "seed": plan.sample.seed}


def check_command(plan: Plan, model: str | None = None, **changes: object) -> str:
    """Return a check with a run's options, of its model or of another."""
    sources = {threat.source for threat in plan.threats.values()}
    options = _options_of(plan) | ({} if sources == {None} else {"threats": _threats_of(plan)}) | changes
    if plan.model.in_memory or plan.data.in_memory or "" in sources:
        return _python("check", [repr(model) if model else "model", "data"], options, CheckOptions)
    return _shell(["check", model or plan.model.name, plan.data.name], options, CheckOptions)


def defend_command(plan: Plan, run: str, out: str) -> str:
    """Return the `defend auto` that answers a run. It reads the other options from there, but never trust.

    It learns from the run's own data, of which it leaves out the rows that were checked.
    """
    options = {"from_run": run, "out": out, "trust_code": plan.options.get("trust_code")}
    if plan.model.in_memory or plan.data.in_memory:
        return _python("defend", [repr("auto"), "model", "data"], options, DefendOptions)
    return _shell(["defend", "auto", plan.model.name, plan.data.name], options, DefendOptions)


class _Variable(str):
    """A name that stands for an object in the user's program."""

    def __repr__(self) -> str:
        return re.sub(r"\W", "_", self)


def _threats_of(plan: Plan) -> list[str]:
    return [_Variable(name) if threat.source == "" else threat.source or name for name, threat in plan.threats.items()]


def _options_of(plan: Plan) -> dict[str, object]:
    return plan.options | {"language": None if plan.language == "en" else plan.language}


def _worth_giving(options: Mapping[str, object], group: type[Options]) -> dict[str, object]:
    declared = declarations(group)
    return {name: value for name, value in options.items() if value not in (None, [], {}, declared[name].default)}


def _python(function: str, arguments: Sequence[str], options: Mapping[str, object], group: type[Options]) -> str:
    keywords = [f"{name}={value!r}" for name, value in _worth_giving(options, group).items()]
    return f"textattack_probe.{function}({', '.join([*arguments, *keywords])})"


def _shell(arguments: Sequence[str], options: Mapping[str, object], group: type[Options]) -> str:
    words = ["textattack-probe", *(f"./{word}" if word.startswith("-") else word for word in arguments)]
    for name, value in _worth_giving(options, group).items():
        declared = declarations(group)[name]
        if isinstance(value, bool):
            words.append(declared.flags[0] if value else declared.option.off or "")
        else:
            words += [word for text in flag_values(declared, value) for word in (declared.flags[0], text)]
    return shlex.join(words)
