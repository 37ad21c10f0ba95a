"""What an attacker may do. A score belongs to a threat and its version; docs/threats.md defines them."""

from collections.abc import Sequence

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import STANDARD
from textattack_probe.threats.base import Threat
from textattack_probe.threats.disguise import Disguises
from textattack_probe.threats.distractor import Distractor
from textattack_probe.threats.noise import Noise
from textattack_probe.threats.padding import Padding
from textattack_probe.threats.typos import Typos
from textattack_probe.threats.word_salad import WordSalad
from textattack_probe.threats.words import Words

THREATS: tuple[type[Threat], ...] = (Noise, Typos, Words, Disguises, Padding, Distractor, WordSalad)


def threat_named(
    name: str,
    task: str,
    language: str = "en",
    seed: int = 0,
    *,
    keep: Sequence[str] = (),
    padding: Sequence[str] = (),
    effort: str = STANDARD,
) -> Threat:
    """The threat that `noise` or `typos:2` stands for."""
    family, colon, size = str(name).strip().partition(":")
    known = {threat.family: threat for threat in THREATS if task in threat.tasks}
    if family not in known:
        choices = ", ".join(f"{threat.family}:K" if threat.sized else threat.family for threat in known.values())
        raise ProbeError(f"There is no threat {name!r} for {task}. Choose from: {choices}.")
    if not known[family].sized:
        if colon:
            raise ProbeError(f"The threat {family} takes no number, as in {name!r}.")
        return known[family](1, language, seed, keep, padding, effort)
    largest = known[family].largest_size
    if size not in map(str, range(1, largest + 1)):
        raise ProbeError(f"The threat {name!r} needs a number from 1 to {largest}, as in {family}:1.")
    return known[family](int(size), language, seed, keep, padding, effort)
