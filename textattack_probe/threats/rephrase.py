"""`rephrase`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textattack_probe.constraints import PlainRephrasing
from textattack_probe.constraints.natural_swaps import strict_guard
from textattack_probe.errors import ProbeError
from textattack_probe.language.profanity import adds_profanity
from textattack_probe.language.profiles import ENGLISH, Language
from textattack_probe.rewordings.paraphrases import rewritten_part
from textattack_probe.runs.plan import AUGMENT
from textattack_probe.search_methods import RephraseSearch
from textattack_probe.search_methods.proposals import ProposalSearch
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Source, Stage
from textattack_probe.threats.task_attacks import typed_attack
from textattack_probe.transformations import Rephrase
from textattack_probe.transformations.paraphrase import WAYS, Paraphrase
from textattack_probe.victims.base import Victim
from textattack_probe.victims.writer import open_writer

_WRITER = "writer"
_TRIAL_TEXT = "The train leaves in the morning."
_KINDS = {
    "greeting": "An added greeting",
    "sign-off": "An added sign-off",
    "frame": "An added opening phrase",
    "politeness": "An added polite phrase",
    "request": "A question put as a request",
    "keywords": "A question cut to keywords",
    "contractions": "Contractions, or words written out",
    "spelling": "British or American spelling",
    "numbers": "Numbers as words or as digits",
    "writer": "A language model's paraphrase",
}


@dataclass(kw_only=True)
class RephraseThreat(SearchedThreat):
    """The same in other words: by construction, or by a writer whose text and the original entail each other."""

    writer: str | None = None

    family, version, expensive = "rephrase", 1, True
    gloss = "the same in other words"
    kinds = _KINDS
    edits_typed_text = True
    stand_in: ClassVar[str | None] = "words:2"
    never_inherited = ("writer",)
    remedies: ClassVar[tuple[str, ...]] = (AUGMENT,)

    @classmethod
    def works_in(cls, language: Language) -> bool:
        return language.code == ENGLISH.code

    @property
    def description(self) -> str:
        return "Rephrasing"

    def read_option(self, name: str, value: object, source: Source) -> str:
        """Try the writer once, so that one that cannot work stops the check before it starts."""
        open_writer.cache_clear()  # An earlier check's writer may be on another device, or hold old replies.
        try:
            Paraphrase(writer := str(value)).write(_TRIAL_TEXT)
        except ProbeError as error:
            raise ProbeError(f"--writer cannot be used. {error}") from error
        return writer

    @property
    def _plain(self) -> PlainRephrasing:
        return PlainRephrasing(self.protection.keep)

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        if self._plain._allows(original, [perturbed])[0]:
            return True
        pair = self._paraphrase(original, perturbed)
        return pair is not None and strict_guard(ENGLISH.code)._all_equivalent([{pair}])[0]

    def may_admit(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        return [bool(self._paraphrase(original, one)) or self._plain.may_allow(original, one) for one in candidates]

    def _paraphrase(self, original: Columns, perturbed: Columns) -> tuple[str, str] | None:
        """Return the old and the new words, if a writer may have written them. It adds no number or address."""
        pair = rewritten_part(original, perturbed) if self.writer else None
        if pair is None or adds_profanity(*pair, ENGLISH.code):
            return None
        return (
            pair if self.protection.holds(original, perturbed) and self.protection.holds(perturbed, original) else None
        )

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        search = RephraseSearch(seed=self.seed)
        # A swap that fails the rules must not pass for the writer's work.
        plain = typed_attack(victim, [self._plain, admitted] if self.writer else [admitted], Rephrase(), search)
        stages = [Stage("rephrase", plain, surveys=True, queries=search.most_queries)]
        if self.writer:
            written = typed_attack(victim, [admitted], Paraphrase(self.writer), ProposalSearch(_WRITER))
            stages.append(Stage(_WRITER, written, surveys=True, queries=len(WAYS)))
        return stages
