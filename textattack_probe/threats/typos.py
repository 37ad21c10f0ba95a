"""`typos:K`."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from textattack.search_methods import SearchMethod

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.options import QUICK, STANDARD, THOROUGH
from textattack_probe.rankings import is_white_box
from textattack_probe.runs.plan import AUGMENT, LETTERS, Misses, ThreatRecord
from textattack_probe.search_methods import ExhaustiveSearch, LabelOnlySearch, MinEditSearch
from textattack_probe.search_methods.combinations import CombinationSearch
from textattack_probe.search_methods.interleaved import InterleavedSearch
from textattack_probe.text.spans import Columns, Edit, Span
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage, in_words
from textattack_probe.threats.task_attacks import typed_attack
from textattack_probe.threats.typo_rules import count_typos, is_one_typo, typos_at
from textattack_probe.transformations import CharacterEdits
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

# For the first typo and for each further one: the first search's queries, and the distinct inputs of both searches.
_FIRST_EFFORT, _FURTHER_EFFORT = (200, 300), (140, 200)
_COMBINED_EFFORT, _COMBINED_ATTEMPTS = 40, 400
_ABSTENTION_EFFORT = 60
_QUICKER = 4
# The highest share of the breakable rows that was missed, in docs/benchmarks.md#the-search-against-every-typo.
_MISSED_WITH_GRADIENTS = {STANDARD: 0.05, QUICK: 0.11}
_MISSED_WITH_SCORES = {STANDARD: 0.03, QUICK: 0.05}
_QUICK_CAVEAT = "--effort quick searches a quarter as long for typos, so their scores may be higher than standard ones."
# What a certificate may cost: distinct inputs to the network, and characters of text.
_CERTIFICATE_EFFORT, _LONGEST_CERTIFIED = 1500, 400


@dataclass(kw_only=True)
class TyposThreat(SearchedThreat):
    """K edits of one character, spaces included, at most one in a word.

    None spells another word, a name or profanity, or alters a negation, a number or an address.
    """

    effort: str = STANDARD

    family, version, sized = "typos", 2, True
    gloss = "put where it does most harm"
    edits_typed_text = True
    remedies: ClassVar[tuple[str, ...]] = (LETTERS, AUGMENT, "restore")

    @property
    def description(self) -> str:
        return in_words(self.size, "typo")

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        left = self.size
        for column, text in original.items():
            if (typos := count_typos(text, perturbed[column], left, self.language.code)) is None:
                return False
            left -= typos
        return True

    def record(self, victim: Victim) -> ThreatRecord:
        caveats = [_QUICK_CAVEAT] if self.effort == QUICK else []
        own = super().record(victim)
        own = replace(own, certifies=self.certifies(victim), blind_attacks=["black-box", "force"], caveats=caveats)
        if self.size > 1 or self.effort == THOROUGH:
            return own
        missed = (_MISSED_WITH_GRADIENTS if is_white_box(victim) else _MISSED_WITH_SCORES)[self.effort]
        is_measured = isinstance(victim, Classifier)
        return replace(own, misses=Misses(missed if is_measured else None, "--effort thorough tries every typo."))

    def certifies(self, victim: Victim) -> bool:
        """Whether a check of this victim tries every typo, where that is affordable."""
        is_affordable = self.effort == THOROUGH or (isinstance(victim, Classifier) and victim.narrows_inputs)
        return self.size == 1 and self.effort != QUICK and is_affordable

    @property
    def _effort(self) -> tuple[int, int]:
        queries, inputs = _FIRST_EFFORT if self.size == 1 else _FURTHER_EFFORT
        return (queries // _QUICKER, inputs // _QUICKER) if self.effort == QUICK else (queries, inputs)

    def _attack(self, victim: Victim, admitted: Admitted, search: SearchMethod, goal: str | None = None) -> ProbeAttack:
        return typed_attack(victim, [admitted], _AdmittedEdits(admitted, self), search, goal)

    def label_only_stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        queries = self._effort[0]
        search = LabelOnlySearch(effort=queries, max_edits=self.size, language=self.language.code, seed=self.seed)
        first = Stage("label-only", self._attack(victim, admitted, search), queries=queries)
        return [first, *self.stages(victim, admitted)[1:]]

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        attack, (queries, effort) = partial(self._attack, victim, admitted), self._effort
        first, ranking = ("gradient", None) if is_white_box(victim) else ("bandit", "leave-one-out")
        guided = MinEditSearch(ranking, effort=queries, max_edits=1, seed=self.seed)
        blind = InterleavedSearch("leave-one-out", seed=self.seed)
        stages = [
            Stage(first, attack(guided), continues=True, queries=queries),
            Stage("black-box", attack(blind), effort, continues=True, in_reach_only=True),
        ]
        if self.certifies(victim):
            exhaustive = attack(ExhaustiveSearch(seed=self.seed))
            inputs = None if self.effort == THOROUGH else _CERTIFICATE_EFFORT
            stages.insert(1, Stage("exhaustive", exhaustive, inputs, certifies=True))
        if self.size > 1:
            effort += _COMBINED_EFFORT
            combined = CombinationSearch(self.size, _COMBINED_ATTEMPTS, seed=self.seed)
            stages.append(Stage("combined", attack(combined), effort, in_reach_only=True))
        if isinstance(victim, Classifier) and victim.abstain_class is not None:
            forcing = attack(InterleavedSearch("random", seed=self.seed), "force")
            stages.append(Stage("force", forcing, effort + _ABSTENTION_EFFORT, continues=True, seeks_abstention=True))
        return stages


class _AdmittedEdits(CharacterEdits):
    """A search keeps one of the edits that tokenize alike, so it must be shown only those that the threat admits."""

    def __init__(self, admitted: Admitted, threat: TyposThreat) -> None:
        super().__init__(alphabet=f"{threat.language.alphabet} ", keyboard=threat.language.keyboard)
        self._admitted, self._is_thorough = admitted, threat.effort == THOROUGH

    def edits(self, columns: Columns, region: Span) -> Iterator[Edit]:
        edits, threat = super().edits(columns, region), self._admitted.threat
        if columns == self._admitted.original and not threat.protection.keep:  # The same verdicts, much sooner.
            return (edit for edit in edits if is_one_typo(columns[edit.column], edit, threat.language.code))
        return (edit for edit in edits if self._admitted.admits(edit.apply(columns)))

    def can_list_every_edit(self, columns: Columns) -> bool:
        texts = self._admitted.threat.open_columns(columns).values()
        is_composed = all(unicodedata.is_normalized("NFC", text) for text in texts)
        is_short = sum(map(len, texts)) <= _LONGEST_CERTIFIED
        return is_composed and (is_short or self._is_thorough)

    def every_edit_at(self, columns: Columns, column: str, at: int) -> Iterator[Edit]:
        threat = self._admitted.threat
        is_open = column in threat.open_columns(columns)
        typos = typos_at(columns[column], column, at, threat.language.code) if is_open else ()
        return (edit for edit in typos if threat.protection.holds_kept(columns, edit.apply(columns)))
