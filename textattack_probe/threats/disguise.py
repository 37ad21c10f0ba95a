"""`disguise:K`."""

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.disguises.rules import count_disguises
from textattack_probe.runs.plan import AUGMENT, LETTERS
from textattack_probe.search_methods import DisguiseSearch
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage, in_words
from textattack_probe.transformations import Disguise
from textattack_probe.victims.base import Victim

_EFFORT_A_WORD = 10
_KINDS = {
    "leetspeak": "Digits for letters in a word",
    "look-alikes": "Look-alike letters in a word",
    "accents": "Accents on a word",
    "styled": "A word in styled letters",
    "stretched": "A stretched word",
    "spaced": "Spaces or marks inside a word",
    "masked": "A star for a letter of a word",
    "case": "A word in mixed case",
    "sound-alike": "A word spelled by its sound",
    "invisible": "Invisible characters in a word",
    "tags": "Invisible tag characters in a word",
    "prefix": "A letter put before a word",
}


class DisguiseThreat(SearchedThreat):
    """K words written so that a person still reads them. Addresses, numbers and negations stay."""

    family, version, sized = "disguise", 1, True
    gloss = "written so that a person still reads them"
    kinds = _KINDS
    remedies = (LETTERS, AUGMENT, "restore", "normalize")

    @property
    def stepwise(self) -> bool:
        return False

    @property
    def description(self) -> str:
        return in_words(self.size, "disguised word")

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        left = self.size
        for column, text in original.items():
            if (words := count_disguises(text, perturbed[column], left, self.language.code)) is None:
                return False
            left -= words
        return self.protection.holds(original, perturbed)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        disguise = Disguise(language=self.language.code, keep=self.protection.keep, seed=self.seed)
        search = DisguiseSearch(max_words=self.size, effort=_EFFORT_A_WORD * self.size, seed=self.seed)
        attack = ProbeAttack(classifier_goal(victim, None, None), [admitted], disguise, search)
        return [Stage("disguise", attack, surveys=True, queries=search.most_queries)]
