"""What an attacker may do. A score belongs to a threat and its version; docs/threats.md defines them."""

from collections.abc import Sequence
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.models.functions import is_function_name
from textattack_probe.runs.plan import Plan
from textattack_probe.tasks.names import CLASSIFIERS, DETECTION
from textattack_probe.text.protection import Protection
from textattack_probe.threats.base import Threat
from textattack_probe.threats.disguise import DisguiseThreat
from textattack_probe.threats.distractor import DistractorThreat
from textattack_probe.threats.noise import NoiseThreat
from textattack_probe.threats.own import OwnThreat
from textattack_probe.threats.padding import PaddingThreat
from textattack_probe.threats.recipe import RecipeThreat
from textattack_probe.threats.rephrase import RephraseThreat
from textattack_probe.threats.rewrite import RewriteThreat
from textattack_probe.threats.smuggle import SmuggleThreat
from textattack_probe.threats.trigger import TriggerThreat
from textattack_probe.threats.typos import TyposThreat
from textattack_probe.threats.word_salad import WordSaladThreat
from textattack_probe.threats.words import WordsThreat

__all__ = ["Threat"]

THREATS: tuple[type[Threat], ...] = (
    NoiseThreat,
    TyposThreat,
    WordsThreat,
    RephraseThreat,
    DisguiseThreat,
    RewriteThreat,
    PaddingThreat,
    SmuggleThreat,
    TriggerThreat,
    DistractorThreat,
    WordSaladThreat,
)


def threat_named(
    name: str, task: str, language: str = "en", seed: int = 0, *, keep: str | Sequence[str] = (), **own: Any
) -> Threat:
    """Return the threat that `noise` or `typos:2` stands for. `own` are its own options."""
    family, colon, size = str(name).strip().partition(":")
    known = {threat.family: threat for threat in THREATS if task in threat.tasks}
    if task in CLASSIFIERS and family not in known and any(DETECTION in t.tasks for t in THREATS if t.family == family):
        raise ProbeError(f"The threat {family} is for a detector. Name the class that it flags with --detect.")
    if family not in known:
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
    families = [threat.family for threat in THREATS]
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
