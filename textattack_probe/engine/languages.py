"""Settles a run's language, and says where the texts seem to be in another."""

from collections.abc import Sequence
from dataclasses import dataclass

from textattack_probe.datasets.rows import Example
from textattack_probe.language.detection import recognise
from textattack_probe.language.profiles import ENGLISH, get_language


@dataclass(frozen=True, slots=True)
class Choice:
    code: str
    supported: bool = True
    notices: Sequence[str] = ()


def choose_language(given: str | None, examples: Sequence[Example]) -> Choice:
    """A language that is given holds, whatever the texts look like."""
    found = recognise(text for example in examples for text in example.texts)
    if given is None:
        if found.code:
            return Choice(found.code)
        notice = (
            f"The texts are in {found.name}, which is not supported, so no example is attacked. If that is a mistake, "
            "give --language."
        )
        return Choice(ENGLISH.code, False, [notice])
    if found.code == get_language(given).code:
        return Choice(given)
    advice = f"Give --language {found.code}." if found.code else "That language is not supported."
    notice = (
        f"The texts seem to be in {found.name}, and are attacked as {get_language(given).name}. A success may have "
        f"changed their meaning, and a failure says little. {advice}"
    )
    return Choice(given, True, [notice])
