"""Tries everything, so that its failure is a proof."""

from collections.abc import Hashable, Iterator
from itertools import islice

from more_itertools import chunked
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, answers_otherwise, severity, succeeded
from textattack_probe.search_methods.protocols import ListsEdits, ListsEveryEdit
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.text.attacked import columns_of, regions, whole_words
from textattack_probe.victims.base import ModelInput, Victim, model_input
from textattack_probe.victims.signatures import is_deterministic

_QUERIES_A_STEP = 32


class ExhaustiveSearch(RankedSearch):
    """Queries every candidate of one application of the transformation, the important words first.

    Candidates that reach the network as the same tokens are queried once. `result.search.certified` says that all were
    tried within the query budget, every one got the right answer, whatever the goal, and the model is deterministic.

    Args:
        ranking: As for `AttentionRankedSearch`. It only decides how soon a success is found.
        seed: For the random ranking.
    """

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        candidates = Candidates(self, text)
        is_listed = self._tries_listed_edits(candidates)
        waiting = (self._listed_candidates if is_listed else self._every_candidate)(initial_result, candidates)
        best, complete = initial_result, True
        all_right = self.victim is None or initial_result.output == initial_result.ground_truth_output
        settled: set[Hashable] = set(self._cache_keys([text.tokenizer_input]))
        while complete and not succeeded(best) and (batch := list(islice(waiting, _QUERIES_A_STEP))):
            alike: dict[Hashable, list[AttackedText]] = {}
            for key, candidate in zip(self._cache_keys([one.tokenizer_input for one in batch]), batch, strict=True):
                if key not in settled:
                    alike.setdefault(key, []).append(candidate)
            results = self.query(own[0] for own in alike.values())
            complete = len(results) == len(alike)
            for (key, own), result in zip(alike.items(), results, strict=False):
                changed = answers_otherwise(result, initial_result)
                better = severity(result) > severity(best)
                # A constraint may refuse one spelling and allow another with the same tokens.
                allowed = candidates.confirm(own, text) if better or changed else []
                if allowed and changed:
                    all_right = False
                if allowed and better:
                    best, result.attacked_text = result, allowed[0]
                if allowed or not changed:
                    settled.add(key)
        tried_all = complete and candidates.any_found and not succeeded(best)
        if is_listed:
            # A threat goes on to its other searches unless there is a proof one way or the other.
            is_proof = tried_all and self._is_deterministic(text)
            return self.record_of(best, candidates.any_found, all_right if is_proof else None)
        # A column without a word has no place that the transformation could be asked about.
        reached = {word.column for word in whole_words(text).values()} == columns_of(text).keys()
        certified = tried_all and reached and all_right and self._is_deterministic(text)
        return self.record_of(best, candidates.any_found, certified)

    def _tries_listed_edits(self, candidates: Candidates) -> bool:
        return isinstance(candidates.transformation, ListsEveryEdit)

    def _listed_candidates(self, initial_result: GoalFunctionResult, candidates: Candidates) -> Iterator[AttackedText]:
        """One text for each set of a threat's edits that the victim reads alike. Behind a corrector most of them do."""
        text, source = initial_result.attacked_text, candidates.transformation
        columns, words = columns_of(text), whole_words(text)
        if not source.can_list_every_edit(columns):
            return
        ranked = (words[index] for index in self.rank(initial_result))
        places = [(word.column, at) for word in ranked for at in range(word.start, word.end + 1)]
        places += [(column, at) for column, own in columns.items() for at in range(len(own) + 1)]
        seen = set(self._cache_keys([text.tokenizer_input]))
        for column, at in dict.fromkeys(places):
            for edit in source.every_edit_at(columns, column, at):
                candidates.any_found = True
                (key,) = self._cache_keys([model_input(edit.apply(columns))])
                if key not in seen:
                    seen.add(key)
                    yield candidates.edited(text, [edit])

    def _every_candidate(self, initial_result: GoalFunctionResult, candidates: Candidates) -> Iterator[AttackedText]:
        text, source = initial_result.attacked_text, candidates.transformation
        places = regions(text)
        for index in self._words_in_order(initial_result, candidates):
            if isinstance(source, ListsEdits):
                for edits in chunked(source.edits(columns_of(text), places[index]), _QUERIES_A_STEP):
                    yield from candidates.apply(edits, text)
            else:
                yield from candidates.propose(text, [index])

    def _words_in_order(self, initial_result: GoalFunctionResult, candidates: Candidates) -> list[int]:
        """The editable words by rank. Those beyond the window come last, since their edits cost no query."""
        ranked = self.rank(initial_result) if self.queries_left else []
        editable = candidates.editable(candidates.original) & regions(candidates.original).keys()
        return list(dict.fromkeys([*ranked, *sorted(editable)]))

    def _cache_keys(self, inputs: list[ModelInput]) -> list[Hashable]:
        # Hashed, since a long text has a hundred thousand candidates.
        return [hash(key) for key in (self.victim.cache_keys(inputs) if self.victim else inputs)]

    def _is_deterministic(self, text: AttackedText) -> bool:
        victim = self.victim or self.goal_function.model
        return isinstance(victim, Victim) and is_deterministic(victim, text.tokenizer_input)
