"""The goal and the constraints that the classifier recipes start from."""

from collections.abc import Sequence

from textattack.constraints.pre_transformation import RepeatModification

from textattack_probe.attack_recipes.base import Rule
from textattack_probe.constraints import (
    ContentWordsOnly,
    EditBudget,
    MeaningGuard,
    NoProfanity,
    ProtectedColumns,
    ProtectedText,
)
from textattack_probe.errors import ProbeError
from textattack_probe.goal_functions import Abstention, LabelChange, Misclassification
from textattack_probe.language.profiles import get_language
from textattack_probe.transformations import CharacterEdits
from textattack_probe.utils.validation import check_flag
from textattack_probe.victims.adapt import as_classifier

Patterns = str | Sequence[str]


def classifier_goal(
    model_wrapper: object, goal: str | None, target_class: int | str | None, screen: bool = False
) -> Misclassification:
    """A wrong answer. From a model that can abstain, one that evades it, unless `goal` is `force`."""
    victim = as_classifier(model_wrapper)
    if victim.multi_label:
        if goal or screen:
            raise ProbeError("goal= and screen=True are not for a multi-label model.")
        return LabelChange(victim, target_class=target_class)
    if goal is None and victim.abstain_class is None:
        return Misclassification(victim, target_class=target_class, screen=screen)
    return Abstention(victim, "evade" if goal is None else goal, target_class=target_class, screen=screen)


def character_edits(language: str, kinds: Sequence[str], alphabet: str | None = None) -> CharacterEdits:
    record = get_language(language)
    letters = f"{record.alphabet} " if alphabet is None else alphabet
    return CharacterEdits(kinds=kinds, alphabet=letters, keyboard=record.keyboard)


def protections(protect: Patterns, keep: Patterns, guarded: bool = True) -> list[Rule]:
    """The columns and the text that stay. The papers' own attacks, without the guard, edit addresses too."""
    columns = [ProtectedColumns(protect)] if protect else []
    return [*columns, ProtectedText(keep)] if keep or guarded else columns


def decency(language: str, allow_profanity: bool) -> list[Rule]:
    check_flag("allow_profanity", allow_profanity)
    return [] if allow_profanity else [NoProfanity(language)]


def content_limits(
    language: str, protect: Patterns, keep: Patterns, preserve_meaning: bool, allow_profanity: bool
) -> list[Rule]:
    """The constraints on what an edit may touch and say, wherever in the text it is."""
    check_flag("preserve_meaning", preserve_meaning)
    guard = [MeaningGuard(language)] if preserve_meaning else []
    return [*protections(protect, keep, preserve_meaning), *decency(language, allow_profanity), *guard]


def word_limits(
    language: str, max_percent: float | None, max_words: int | None, max_char_edits: int | None, *, min_length: int = 1
) -> list[Rule]:
    """The constraints that allow only content words to change, each once, within the budget."""
    limits = [ContentWordsOnly(language, min_length=min_length), RepeatModification()]
    if (max_percent, max_words, max_char_edits) != (None, None, None):
        limits.append(EditBudget(max_percent, max_words=max_words, max_char_edits=max_char_edits))
    return limits
