"""Tries everything, so that its failure is a proof."""

from collections.abc import Hashable, Iterator
from itertools import islice

from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, queries_left, severity, succeeded
from textattack_probe.search_methods.protocols import ListsEdits
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.text.attacked import columns_of, regions, whole_words
from textattack_probe.victims.base import Victim
from textattack_probe.victims.signatures import is_deterministic

_QUERIES_A_STEP = 32


class ExhaustiveSearch(RankedSearch):
    """Queries every candidate of one application of the transformation, the important words first.

    Candidates that reach the network as the same tokens are queried once. The result is `certified` if all were tried
    within the query budget, every one got the right answer, whatever the goal, and the model is deterministic.

    Args:
        ranking: As for `AttentionRankedSearch`. It only decides how soon a success is found.
        seed: For the random ranking.
    """

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        candidates = Candidates(self, text)
        waiting = self._every_candidate(initial_result, candidates)
        best, complete = initial_result, True
        all_right = self.victim is None or initial_result.output == initial_result.ground_truth_output
        settled: set[Hashable] = set(self._cache_keys([text]))
        while complete and not succeeded(best) and (batch := list(islice(waiting, _QUERIES_A_STEP))):
            alike: dict[Hashable, list[AttackedText]] = {}
            for key, candidate in zip(self._cache_keys(batch), batch, strict=True):
                if key not in settled:
                    alike.setdefault(key, []).append(candidate)
            results = self.get_goal_results([own[0] for own in alike.values()])[0]
            complete = len(results) == len(alike)
            for (key, own), result in zip(alike.items(), results, strict=False):
                changed = result.output != initial_result.output
                better = severity(result) > severity(best)
                # A constraint may refuse one spelling and allow another with the same tokens.
                allowed = candidates.confirm(own, text) if better or changed else []
                if allowed and changed:
                    all_right = False
                if allowed and better:
                    best, result.attacked_text = result, allowed[0]
                if allowed or not changed:
                    settled.add(key)
        # A column without a word has no place that the transformation could be asked about.
        reached = {word.column for word in whole_words(text).values()} == columns_of(text).keys()
        tried_all = complete and reached and candidates.any_found
        certified = tried_all and all_right and not succeeded(best) and self._is_deterministic(text)
        return self.record_of(best, candidates.any_found, certified)

    def _every_candidate(self, initial_result: GoalFunctionResult, candidates: Candidates) -> Iterator[AttackedText]:
        text, transformation = initial_result.attacked_text, candidates.attack.transformation
        places = regions(text)
        for index in self._words_in_order(initial_result):
            if not isinstance(transformation, ListsEdits):
                yield from candidates.propose(text, [index])
                continue
            edits = transformation.edits(columns_of(text), places[index])
            while some := list(islice(edits, _QUERIES_A_STEP)):
                yield from candidates.apply(some, text)

    def _words_in_order(self, initial_result: GoalFunctionResult) -> list[int]:
        """Words beyond the window come last. Their edits reach the network as the original does, and cost no query."""
        text = initial_result.attacked_text
        ranked = self.rank(initial_result) if queries_left(self) else []
        editable = set(self.get_indices_to_order(text)[1]) & regions(text).keys()
        return list(dict.fromkeys([*ranked, *sorted(editable)]))

    def _cache_keys(self, texts: list[AttackedText]) -> list[Hashable]:
        inputs = [text.tokenizer_input for text in texts]
        # Hashed, since a long text has a hundred thousand candidates.
        return [hash(key) for key in (self.victim.cache_keys(inputs) if self.victim else inputs)]

    def _is_deterministic(self, text: AttackedText) -> bool:
        victim = self.victim or self.goal_function.model
        return isinstance(victim, Victim) and is_deterministic(victim, text.tokenizer_input)
