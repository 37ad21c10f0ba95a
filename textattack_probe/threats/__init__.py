"""What an attacker may do. A score belongs to a threat and its version; docs/threats.md defines them."""

from collections.abc import Sequence
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.models.functions import is_function_name
from textattack_probe.runs.plan import Plan
from textattack_probe.tasks import TASKS
from textattack_probe.text.protection import Protection
from textattack_probe.threats.base import Threat
from textattack_probe.threats.own import OwnThreat
from textattack_probe.threats.recipe import RecipeThreat
from textattack_probe.threats.task_attacks import attacks_of

__all__ = ["Threat"]


def every_threat() -> list[type[Threat]]:
    """Return the threats of all tasks."""
    return list(dict.fromkeys(threat for task in TASKS for threat in attacks_of(task).threats(task)))


def families_of(task: str) -> dict[str, type[Threat]]:
    return {threat.family: threat for threat in attacks_of(task).threats(task)}


def threat_named(
    name: str, task: str, language: str = "en", seed: int = 0, *, keep: str | Sequence[str] = (), **own: Any
) -> Threat:
    """Return the threat that `noise` or `typos:2` stands for. `own` are its own options."""
    family, colon, size = str(name).strip().partition(":")
    if family not in (known := families_of(task)):
        for other in TASKS.values():
            if other.model_task == TASKS[task].model_task and other.how_to_choose and family in families_of(other.name):
                raise ProbeError(f"The threat {family} is for {other.how_to_choose}.")
        choices = ", ".join(threat.pattern() for threat in known.values())
        raise ProbeError(f"There is no threat {name!r} for {task}. Choose from: {choices}, or give file.py:name.")
    kind = known[family]
    if colon and not kind.sized:
        raise ProbeError(f"The threat {family} takes no number, as in {name!r}.")
    if kind.sized and size not in map(str, range(1, kind.largest_size + 1)):
        raise ProbeError(f"The threat {name!r} needs a number from 1 to {kind.largest_size}, as in {family}:1.")
    protection = Protection(keep)
    return kind(
        size=int(size or 1), task=task, language=get_language(language), seed=seed, protection=protection, **own
    )


def own_threat(given: object) -> OwnThreat | None:
    """Return the threat that a function, a `file.py:name` or `Threat.of` gives, and None for one of ours."""
    families = [threat.family for threat in every_threat()]
    if isinstance(given, str):
        if given.partition(":")[0] in families or not is_function_name(given):
            return None
        threat = OwnThreat.imported(given)
    else:
        threat = given if isinstance(given, OwnThreat) else OwnThreat.checked(given, (), None)
    if threat.name in families:
        raise ProbeError(f"{threat.name} is the name of one of our threats. Give yours another.")
    return threat


def threats_of(plan: Plan) -> list[Threat]:
    """Make a run's threats again from their records. The user's own are code, which only the user may name."""
    return [
        RecipeThreat(spec=name, recipe_options=record.settings, seed=plan.sample.seed)
        if record.is_recipe
        else threat_named(name, plan.task, seed=plan.sample.seed, **record.settings)
        for name, record in plan.threats.items()
        if record.source is None
    ]
