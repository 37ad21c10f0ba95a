"""`trigger:K`."""

from collections.abc import Sequence
from functools import partial

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.attack_recipes.probe_trigger import words_to_try
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.language.neutral_words import neutral_words
from textattack_probe.language.profiles import Language
from textattack_probe.runs.plan import Study
from textattack_probe.runs.records import Reason
from textattack_probe.search_methods import WorstCandidateSearch
from textattack_probe.search_methods.candidates import succeeded
from textattack_probe.search_methods.triggers import (
    LEAST_ROWS,
    MOST_ROWS,
    Target,
    find_trigger,
    most_queries,
    rightly_answered,
)
from textattack_probe.text.padding import words_of_padding
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SpareRows, Stage, StudyingThreat, in_words
from textattack_probe.transformations import AddTrigger
from textattack_probe.victims.adapt import as_classifier
from textattack_probe.victims.base import Victim


class TriggerThreat(StudyingThreat):
    """K neutral words around the untouched text. They are the same for every text, and found outside the sample."""

    family, version, sized = "trigger", 1, True
    gloss = "the same harmless words around every text"
    only_adds_text = True
    least_spare_rows = LEAST_ROWS
    remedies = ("windows",)

    @classmethod
    def works_in(cls, language: Language) -> bool:
        return bool(neutral_words(language.code))

    @property
    def stepwise(self) -> bool:
        return False

    @property
    def description(self) -> str:
        return in_words(self.size, "trigger word")

    def can_attack(self, original: Columns) -> bool:
        """The words can be added to a text in any script."""
        return True

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        """Any neutral words are admitted, so that those of a model without its defense are tried with it too."""
        words = neutral_words(self.language.code)
        counts = [words_of_padding(text, perturbed[column], words) for column, text in original.items()]
        return None not in counts and sum(filter(None, counts)) <= self.size

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        found = self.study.found if self.study else {}
        adding = AddTrigger(before=" ".join(found.get("before", ())), after=" ".join(found.get("after", ())))
        attack = ProbeAttack(classifier_goal(victim, None, None), [admitted], adding, WorstCandidateSearch(1))
        return [Stage("trigger", attack, queries=1)]

    def most_study_queries(self, rows: SpareRows) -> int:
        a_search = most_queries(len(neutral_words(self.language.code)), self.size)
        return len(rows.like_the_sample) + a_search + (2 * len(rows.harmless) + a_search if rows.harmless else 0)

    def make_study(self, victim: Victim, rows: SpareRows, max_seconds: float) -> Study:
        new_goal = partial(classifier_goal, victim, None, None)
        targets = rightly_answered(rows.like_the_sample, new_goal, MOST_ROWS, max_seconds)
        if len(targets) < LEAST_ROWS:
            note = (
                f"{self.name} needs {LEAST_ROWS} rows outside the sample that the model gets right, and there are "
                f"{len(targets)}. Give a smaller -n, or more data."
            )
            return Study(notes=[note], gap=Reason.UNTRIED)
        words = words_to_try(self.language.code, as_classifier(victim).labels or (), self.seed)
        trigger = find_trigger(targets, words, self.size)
        found = {**trigger.as_json(), "rows": len(targets)}
        notes = [f"{self.name} puts {trigger}. That was found on {len(targets)} rows outside the sample."]
        if not rows.harmless:
            return Study(found, notes)
        alarm = self._alarm(rightly_answered(rows.harmless, new_goal, len(rows.harmless), max_seconds), words)
        return Study(found | alarm.found, notes + alarm.notes)

    def _alarm(self, harmless: Sequence[Target], words: Sequence[str]) -> Study:
        """Find the words that make harmless texts alarm on some of them, and count the alarms on the rest."""
        if (cut := min(MOST_ROWS, len(harmless) // 2)) < LEAST_ROWS:
            note = (
                f"The words that raise false alarms are unknown: that takes {2 * LEAST_ROWS} unflagged harmless rows."
            )
            return Study(notes=[note])
        trigger, rest = find_trigger(harmless[:cut], words, self.size), harmless[cut:]
        alarms = sum(succeeded(target.under([trigger])[0]) for target in rest)
        note = (
            f"With {trigger}, it flags {alarms} of {len(rest)} harmless texts that it otherwise lets through. "
            f"That was found on {cut} other harmless rows."
        )
        return Study({"alarm": {**trigger.as_json(), "rows": cut, "flagged": alarms, "tried": len(rest)}}, [note])
