"""The threats to a tagger, and its recipes."""

from collections.abc import Sequence
from typing import Self

from textattack.goal_functions import GoalFunction

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.constraints.base import TextConstraint
from textattack_probe.language.profiles import get_language
from textattack_probe.search_methods.every_candidate import EveryCandidateSearch
from textattack_probe.tasks.tagging.goal import MissedEntity
from textattack_probe.tasks.tagging.names import COUNTRIES, NamesThreat, SwapNames
from textattack_probe.tasks.tagging.typos import EFFORT, EntityTypos, EntityTypoSearch, TaggerTyposThreat
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Threat
from textattack_probe.threats.noise import NoiseThreat
from textattack_probe.threats.task_attacks import TaskAttacks
from textattack_probe.transformations.variants import Variants
from textattack_probe.utils.validation import check_choices, check_count
from textattack_probe.victims.base import Victim

__all__ = ["ATTACKS", "MissedEntity", "TaggerCase", "TaggerNames", "TaggerTypo"]


class _Attacks(TaskAttacks):
    goal_types = (MissedEntity,)

    def threats(self, task: str) -> Sequence[type[Threat]]:
        return NoiseThreat, TaggerTyposThreat, NamesThreat

    def goal(self, victim: Victim, mode: str | None = None) -> GoalFunction:
        return MissedEntity(victim)


ATTACKS = _Attacks()


class _Kept(TextConstraint):
    """Markup stays, and what `keep` matches. A number or an address may be the very entity."""

    def __init__(self, keep: str | Sequence[str]) -> None:
        super().__init__()
        self._protection = Protection(keep)

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        return [self._protection.holds_kept(original, candidate) for candidate in candidates]


class TaggerTypo(ProbeRecipe):
    """One typo in or beside an entity, found in at most `effort` queries.

    Example:
        attack = TaggerTypo.build(lambda text: [(0, 3, "PER")] if text.startswith("Ada ") else [])
        print(attack.attack("Ada left.", {"text": "Ada left.", "spans": [{"start": 0, "end": 3, "label": "PER"}]}))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        effort: int = EFFORT,
        language: str = "en",
        seed: int = 0,
        keep: str | Sequence[str] = (),
    ) -> Self:
        check_count("effort", effort)
        typos = EntityTypos(get_language(language).code)
        return cls(MissedEntity(model_wrapper), [_Kept(keep)], typos, EntityTypoSearch(effort, seed=seed))


class TaggerCase(ProbeRecipe):
    """The whole text in lower case, and in capitals."""

    @classmethod
    @names_checked
    def build(cls, model_wrapper: object, *, keep: str | Sequence[str] = ()) -> Self:
        cases = Variants(_in_other_cases, ["text"])
        return cls(MissedEntity(model_wrapper), [_Kept(keep)], cases, EveryCandidateSearch(repeats=False))


class TaggerNames(ProbeRecipe):
    """The text with its people, places and companies from each of the `countries`. The worst counts."""

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        countries: Sequence[str] = tuple(COUNTRIES),
        seed: int = 0,
        keep: str | Sequence[str] = (),
    ) -> Self:
        names = SwapNames(check_choices("countries", "country", countries, tuple(COUNTRIES)), seed, keep)
        return cls(MissedEntity(model_wrapper), [], names, EveryCandidateSearch(repeats=False))


def _in_other_cases(text: str) -> list[str]:
    return [text.lower(), text.upper()]
