"""The search for one typo in a question."""

from collections.abc import Iterator

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.rankings import leave_one_out
from textattack_probe.rankings.edit_priors import Guess
from textattack_probe.runtime.language.spelling import zipf
from textattack_probe.search_methods.bandit import Bandit
from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, log_odds, severity, shortened, succeeded
from textattack_probe.search_methods.protocols import ListsEdits
from textattack_probe.text.attacked import columns_of, regions, whole_words
from textattack_probe.text.spans import Edit, Span
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

QUERIES = 60
_WORDS_WEIGHED, _QUERIES_A_STEP = 8, 4
# An edit's promise: the weight of the words that it damages, and a random part that breaks ties.
_A_WORD, _AT_RANDOM = 3.0, 0.5
_BY_RARITY, _COMMONEST_ZIPF = 0.2, 8


class QuestionTypoSearch(ProbeSearch):
    """Weighs a question's rarest words by leaving each out, and then tries typos where they have done most harm.

    An edit to the space between two words damages both, so it is promising if both matter.

    Args:
        effort: The most queries, the question itself and the weighing included.
        language: The language whose word counts tell which words are rare.
        seed: Breaks ties between edits.
    """

    transformation_type = ListsEdits

    def __init__(self, *, effort: int = QUERIES, language: str = "en", seed: int = 0) -> None:
        check_count("effort", effort, 2)
        check_count("seed", seed, 0)
        self.effort, self.language, self.seed = effort, language, seed

    @property
    def _left(self) -> int:
        return int(min(self.queries_left, self.effort - self.goal_function.num_queries))

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text, bandit, results = initial_result.attacked_text, Bandit(), []
        candidates = Candidates(self, text)
        for guesses in self._guesses(initial_result, candidates):
            bandit.add(guesses)
        while self._left > 0 and (chosen := bandit.choose(min(_QUERIES_A_STEP, self._left))):
            edited = {n: own[0] for n in chosen if (own := candidates.apply([bandit.guesses[n].edit], text))}
            for index, result in self.query_each(edited).items():
                if succeeded(result) and candidates.confirm([result.attacked_text], text):
                    return self.record_of(result, covered=True)
                bandit.record(index, log_odds(result.score) - log_odds(initial_result.score))
                results.append(result)
        best = candidates.best_allowed((one for one in results if severity(one) > severity(initial_result)), text)
        return self.record_of(best or initial_result, covered=bool(results))

    def _weights(self, initial: GoalFunctionResult, editable: set[int]) -> dict[int, float]:
        """Return each word's importance, from 0 to 1. Where no loss shows in the scores, the rarer word comes first."""
        text, start = initial.attacked_text, log_odds(initial.score)
        words = {index: word for index, word in whole_words(text).items() if index in editable}
        spellings = {index: word.read(columns_of(text)).lower() for index, word in words.items()}
        rarity = {index: 1 - zipf(word, self.language) / _COMMONEST_ZIPF for index, word in spellings.items()}
        count = min(max(_WORDS_WEIGHED, len(words) // 2), self._left // 4)
        weighed = sorted(words, key=lambda index: -rarity[index])[:count]
        scores = leave_one_out(self.goal_function, text, [words[index] for index in weighed])
        # A word whose loss is a success counts as one that leaves no margin.
        harms = {index: max(log_odds(min(score, 0.5)) - start, 0) for index, score in zip(weighed, scores, strict=True)}
        most = max([*harms.values(), 1e-9])
        return {index: (1 - _BY_RARITY) * harms.get(index, 0) / most + _BY_RARITY * rarity[index] for index in words}

    def _guesses(self, initial: GoalFunctionResult, candidates: Candidates) -> Iterator[list[Guess]]:
        """Yield the edits of each word that matters, or that stands before one that does."""
        text = initial.attacked_text
        columns, words, places = columns_of(text), whole_words(text), regions(text)
        weights, generator = self._weights(initial, candidates.editable(text)), seeded(self.seed, text.text)
        for index in sorted(weights, key=lambda index: -weights[index] - weights.get(index + 1, 0))[:_WORDS_WEIGHED]:
            near = {words[one]: weights[one] for one in (index - 1, index, index + 1) if one in weights}
            edits = candidates.transformation.edits(columns, shortened(places[index]))
            guesses = []
            for edit in {tuple(edit.apply(columns).values()): edit for edit in edits}.values():
                damage = sum(weight * _damage(columns[edit.column], edit, word) for word, weight in near.items())
                promise = _A_WORD * damage + _AT_RANDOM * generator.random()
                guesses.append(Guess(edit, hash((edit.start, edit.end)), promise))
            yield guesses

    def extra_repr_keys(self) -> list[str]:
        return ["effort"]


def _damage(text: str, edit: Edit, word: Span) -> float:
    """Return how much of a word an edit spoils, from 0 to 1. The later the edit, the more of its tokens stay."""
    if word.column != edit.column or edit.end < word.start or word.end < edit.start:
        return 0.0
    if edit.start == word.end:
        return 0.5 * (edit.replacement + text[edit.end :])[:1].isalnum()
    if edit.end == word.start:
        return float((text[: edit.start] + edit.replacement)[-1:].isalnum())
    return 1 - 0.5 * max(edit.start - word.start, 0) / (word.end - word.start)
