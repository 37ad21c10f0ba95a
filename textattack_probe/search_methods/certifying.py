"""Tries every edit that a threat admits, where a defense makes most of them read alike."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, queries_left, severity, succeeded
from textattack_probe.search_methods.protocols import ListsEveryEdit
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.text.attacked import apply_edit, columns_of, whole_words
from textattack_probe.text.spans import Edit
from textattack_probe.victims.base import model_input
from textattack_probe.victims.signatures import is_deterministic

_QUERIES_A_STEP = 32


class CertifyingSearch(RankedSearch):
    """Queries one of each set of edits that the victim cannot tell apart, the important words first.

    Its record's `certified` is None unless it tried them all, and then says whether every answer was right.
    """

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        return isinstance(transformation, ListsEveryEdit)

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text, best = initial_result.attacked_text, initial_result
        transformation = Candidates(self, text).attack.transformation
        if not transformation.can_list_every_edit(columns_of(text)):
            return self.record_of(best, covered=False)
        self._any_listed, all_right = False, True
        waiting = self._distinct_edits(initial_result, transformation)
        while edits := list(islice(waiting, _QUERIES_A_STEP)):
            edited = [apply_edit(text, edit) for edit in edits]
            for one in edited:
                one.attack_attrs["last_transformation"] = transformation
            results = self.get_goal_results(edited)[0] if queries_left(self) else []
            best = max([best, *results], key=severity)
            all_right &= all(result.output == initial_result.output for result in results)
            if succeeded(best) or len(results) < len(edited):
                return self.record_of(best, covered=True)
        is_proof = self._any_listed and self.victim is not None and is_deterministic(self.victim, text.tokenizer_input)
        return self.record_of(best, self._any_listed, all_right if is_proof else None)

    def _distinct_edits(self, initial_result: GoalFunctionResult, transformation: ListsEveryEdit) -> Iterator[Edit]:
        assert self.victim
        columns, words = columns_of(initial_result.attacked_text), whole_words(initial_result.attacked_text)
        ranked = (words[index] for index in self.rank(initial_result))
        places = [(word.column, at) for word in ranked for at in range(word.start, word.end + 1)]
        places += [(column, at) for column, text in columns.items() for at in range(len(text) + 1)]
        seen = set(self.victim.cache_keys([model_input(columns)]))
        for column, at in dict.fromkeys(places):
            for edit in transformation.every_edit_at(columns, column, at):
                self._any_listed = True
                if (key := self.victim.cache_keys([model_input(edit.apply(columns))])[0]) not in seen:
                    seen.add(key)
                    yield edit
