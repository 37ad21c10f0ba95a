"""Tries everything, so that its failure is a proof."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.candidates import Candidates, queries_left, severity, succeeded
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.text.attacked import columns_of, regions, whole_words

_QUERIES_A_STEP = 32


class ExhaustiveSearch(RankedSearch):
    """Queries every candidate of one application of the transformation, the important words first.

    Candidates that reach the network as the same tokens are queried once. The result has `certified`: whether all
    were tried, within the query budget, and none succeeded.

    Args:
        ranking: As for `AttentionRankedSearch`. It only decides how soon a success is found.
        seed: For the random ranking.
    """

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        self.check_victim()
        text = initial_result.attacked_text
        candidates = Candidates(self, text)
        waiting = self._every_candidate(initial_result, candidates)
        best, complete = initial_result, True
        harmless: set[Hashable] = set(self._readings([text]))
        while complete and not succeeded(best) and (batch := list(islice(waiting, _QUERIES_A_STEP))):
            alike: dict[Hashable, list[AttackedText]] = {}
            for reading, candidate in zip(self._readings(batch), batch, strict=True):
                if reading not in harmless:
                    alike.setdefault(reading, []).append(candidate)
            results = self.get_goal_results([own[0] for own in alike.values()])[0]
            complete = len(results) == len(alike)
            for (reading, own), result in zip(alike.items(), results, strict=False):
                if not succeeded(result):
                    harmless.add(reading)
                # A constraint may refuse one spelling and allow another that reads the same.
                if severity(result) > severity(best) and (allowed := candidates.confirm(own, text)):
                    best, result.attacked_text = result, allowed[0]
        # A column without a word has no place that the transformation could be asked about.
        reached = {word.column for word in whole_words(text).values()} == columns_of(text).keys()
        best.certified = complete and reached and candidates.any_found and not succeeded(best)
        best.had_candidates = candidates.any_found
        return best

    def _every_candidate(self, initial_result: GoalFunctionResult, candidates: Candidates) -> Iterator[AttackedText]:
        text, transformation = initial_result.attacked_text, candidates.attack.transformation
        ranked = self.rank(initial_result) if queries_left(self) else []
        # Words beyond the window come last. Their edits read as the original does, and so cost no query.
        for index in dict.fromkeys([*ranked, *sorted(set(self.get_indices_to_order(text)[1]) & regions(text).keys())]):
            if not hasattr(transformation, "edits"):
                yield from candidates.propose(text, [index])
                continue
            edits: Any = transformation.edits(columns_of(text), regions(text)[index])
            while some := list(islice(edits, _QUERIES_A_STEP)):
                yield from candidates.apply(some, text)

    def _readings(self, texts: list[AttackedText]) -> list[Hashable]:
        inputs = [text.tokenizer_input for text in texts]
        # Hashed, since a long text has a hundred thousand candidates.
        return [hash(reading) for reading in (self.victim.readings(inputs) if self.victim else inputs)]
