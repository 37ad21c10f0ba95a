"""`rewrite`."""

from dataclasses import replace

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.disguises.rewriter import is_rewrite
from textattack_probe.runs.plan import LETTERS, ThreatRecord
from textattack_probe.search_methods import RewriteSearch
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.transformations import Rewrite
from textattack_probe.victims.base import Victim

_KINDS = {
    "separators": "Marks in the place of all spaces",
    "no-spaces": "A text without spaces",
    "camel-case": "A text in CamelCase",
    "case": "A text in mixed case or capitals",
    "marks-inside": "A mark inside every word",
    "marks-after": "A mark after every word",
    "digits": "Digits added to every word",
    "emoji": "Emoji added to every word",
    "split-words": "Every word split in two",
    "spaced-letters": "Spaces or marks between all letters",
    "invisible": "Invisible characters between all letters",
    "styled": "A text in styled letters",
    "letter-like": "A text in small capitals or the like",
    "decorative": "A text in decorative letters",
    "look-alikes": "A text in look-alike letters",
    "accents": "Accents throughout the text",
    "leetspeak": "Digits for letters throughout the text",
    "references": "A text in HTML character codes",
    "spelling": "Every long word misspelled",
    "signs": "Signs for letters throughout the text",
    "right-to-left": "Words stored backwards",
    "filler": "A filler word between the words",
    "varied-filler": "Varied filler words between the words",
}


class RewriteThreat(SearchedThreat):
    """Every word or space written in another way, so that a person still reads the text. Protected text stays."""

    family, version = "rewrite", 1
    gloss = "a person still reads it"
    kinds = _KINDS
    # A model that is trained on rewrites learns that marks and filler are alarming, and still falls to the next one.
    remedies = (LETTERS, "normalize")

    @property
    def description(self) -> str:
        return "A mechanical rewrite of the whole text"

    def record(self, victim: Victim) -> ThreatRecord:
        return replace(super().record(victim), blames_words=False)

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        code, protection = self.language.code, self.protection
        reads = all(is_rewrite(text, perturbed[column], code, protection) for column, text in original.items())
        return reads and protection.holds(original, perturbed)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        rewrite = Rewrite(language=self.language.code, keep=self.protection.keep)
        search = RewriteSearch(seed=self.seed)
        attack = ProbeAttack(classifier_goal(victim, None, None), [admitted], rewrite, search)
        return [Stage("rewrite", attack, surveys=True, queries=search.effort)]
