"""`typos:1` for a tagger, whose weak places are known beforehand: in its entities and beside them."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from more_itertools import chunked, roundrobin
from rapidfuzz.distance import Prefix
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.attack_recipes.base import ProbeAttack
from textattack_probe.options import QUICK, STANDARD, THOROUGH
from textattack_probe.runs.plan import ThreatRecord
from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity, succeeded
from textattack_probe.tasks.tagging.advice import ADVICE
from textattack_probe.tasks.tagging.entities import Entities
from textattack_probe.tasks.tagging.goal import MissedEntity, entities_of
from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.text.changes import WORD
from textattack_probe.text.protection import holds_address
from textattack_probe.text.spans import Columns, Edit
from textattack_probe.threats.base import Admitted, Stage
from textattack_probe.threats.typo_rules import typos_at
from textattack_probe.threats.typos import TyposThreat
from textattack_probe.utils.seeding import seeded
from textattack_probe.victims.base import Victim

EFFORT = 200
_EFFORTS = {QUICK: EFFORT // 4, STANDARD: EFFORT, THOROUGH: None}
_BATCH = 8
_BEST_PLACES = 3


def _may_be_split(gold: Entities, at: int) -> bool:
    """Whether the place is inside an entity that is a number or an address, which a stray space leaves readable."""
    inside = (entity.read(gold.text) for entity in gold.spans if entity.start < at < entity.end)
    is_protected = any(holds_address(words) or any(map(str.isdigit, words)) for words in inside)
    return is_protected and not any(map(str.isspace, gold.text[at - 1 : at + 1]))


class EntityTypos(Transformation):
    """Every typo that `typos:1` admits in a text with entities."""

    def __init__(self, language: str = "en") -> None:
        self.language = language

    def edits_at(self, text: AttackedText, at: int) -> list[Edit]:
        ((column, words),) = columns_of(text).items()
        gold = entities_of(text)
        split = [Edit(column, at, at, " ")] if words == gold.text and _may_be_split(gold, at) else []
        return list(dict.fromkeys([*split, *typos_at(words, column, at, self.language)]))

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        places = range(len(current_text.text) + 1)
        return [apply_edit(current_text, edit) for at in places for edit in self.edits_at(current_text, at)]

    def extra_repr_keys(self) -> list[str]:
        return ["language"]


class EntityTypoSearch(ProbeSearch):
    """Goes round the places in and beside the entities, with another kind of typo each time, and puts one into
    each other word. It then tries the places at which the tagger wavered most, and the rest of the text. Without an
    `effort`, it tries every typo.
    """

    transformation_type = EntityTypos

    def __init__(self, effort: int | None = EFFORT, *, seed: int = 0) -> None:
        self.effort, self.seed = effort, seed

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        original = initial_result.attacked_text
        candidates, (near, far) = Candidates(self, original), _places(entities_of(original))
        in_each_word = _in_each_word(original.text, far)
        waiting = {at: self._typos(candidates, at) for at in (*near, *far)}
        best, harm, asked = initial_result, dict.fromkeys(waiting, 0.0), 0

        def try_out(places: Sequence[int], share: float) -> None:
            nonlocal best, asked
            most = None if self.effort is None else max(0, round(share * self.effort) - asked)
            for batch in chunked(islice(roundrobin(*(waiting[at] for at in places)), most), _BATCH):
                if succeeded(best) or not self.queries_left:
                    return
                for (at, _), result in zip(batch, self.query(text for _, text in batch), strict=False):
                    best, harm[at], asked = max(best, result, key=severity), max(harm[at], result.score), asked + 1

        try_out(near, 0.25)
        # A cue such as "patient" may stand anywhere, so every other word gets a typo as far as the effort allows.
        try_out(in_each_word, min(0.7, 0.25 + len(in_each_word) / (self.effort or 1)))
        try_out(near, 0.7)
        try_out(sorted(near, key=lambda at: -harm[at])[:_BEST_PLACES], 0.8)
        try_out(far, 0.9)
        try_out(sorted(waiting, key=lambda at: -harm[at])[:_BEST_PLACES], 1)
        is_whole = self.effort is None and self.queries_left and unicodedata.is_normalized("NFC", original.text)
        return self.record_of(best, bool(asked), not succeeded(best) if is_whole else None)

    def _typos(self, candidates: Candidates, at: int) -> Iterator[tuple[int, AttackedText]]:
        """Yield a place's typos. The kinds take turns, since there are many letters to insert and one to delete."""
        text = candidates.original.text
        edits = candidates.transformation.edits_at(candidates.original, at)
        seeded(self.seed, text, at).shuffle(edits)
        kinds: dict[tuple[object, ...], list[Edit]] = {}
        for edit in edits:
            new, old = edit.replacement, text[edit.start : edit.end]
            kinds.setdefault((len(old), len(new), new.isspace(), new.islower(), new == old.swapcase()), []).append(edit)
        for edit in roundrobin(*sorted(kinds.values(), key=len)):
            yield from ((at, one) for one in candidates.apply([edit], candidates.original))

    def extra_repr_keys(self) -> list[str]:
        return ["effort"]


def _places(gold: Entities) -> tuple[list[int], list[int]]:
    """Return the places of the entities at stake, their first letters and edges first, and the others by nearness."""
    spans = [gold.spans[number] for number in gold.counted]
    firsts = (at for one in spans for at in range(one.start, one.end) if at == one.start or gold.text[at - 1].isspace())
    edges = (at for one in spans for at in (one.start - 1, one.end) if at >= 0)
    near = dict.fromkeys(chain(firsts, edges, roundrobin(*(range(one.start, one.end) for one in spans))))
    others = (at for at in range(len(gold.text) + 1) if at not in near)
    return list(near), sorted(others, key=lambda at: min(max(one.start - at, at - one.end) for one in spans))


def _in_each_word(text: str, places: Sequence[int]) -> list[int]:
    """Return those of the places that are the middle of a word."""
    middles = {sum(word.span()) // 2 for word in WORD.finditer(text)}
    return [at for at in places if at in middles]


@dataclass(kw_only=True)
class TaggerTyposThreat(TyposThreat):
    """One typo by the usual rules, or one space inside an entity that is a number or an address."""

    version, largest_size = 1, 1
    remedies = ()

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        (old,), (new,) = original.values(), perturbed.values()
        at = Prefix.similarity(old, new)
        is_split = new == f"{old[:at]} {old[at:]}" and truth is not None and _may_be_split(Entities.parse(truth), at)
        return is_split or super()._admits(original, perturbed)

    def record(self, victim: Victim) -> ThreatRecord:
        return replace(super().record(victim), blind_attacks=[], advice=ADVICE)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        effort = _EFFORTS[self.effort]
        search = EntityTypoSearch(effort, seed=self.seed)
        attack = ProbeAttack(MissedEntity(victim), [admitted], EntityTypos(self.language.code), search)
        return [Stage("entity-typo", attack, certifies=effort is None, queries=effort or 0)]
