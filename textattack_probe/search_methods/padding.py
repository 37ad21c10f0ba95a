"""The fewest words of padding that change the answer."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, log_odds, severity, succeeded
from textattack_probe.search_methods.protocols import Pads
from textattack_probe.text.padding import count_words
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

_QUERIES_A_STEP = 8
_DRAWS_A_QUERY = 10
_REPEATED = 6
# After a success, so many times it looks for another with fewer words.
_RETRIES = 2


@dataclass(frozen=True, slots=True)
class _Padding:
    """Sentences, each with its side: `before` or `after`."""

    parts: tuple[tuple[str, str], ...] = ()

    @property
    def words(self) -> int:
        return sum(count_words(sentence) for _, sentence in self.parts)

    def on(self, side: str) -> list[str]:
        return [sentence for own, sentence in self.parts if own == side]

    def without(self, place: int) -> "_Padding":
        return _Padding(self.parts[:place] + self.parts[place + 1 :])


class PaddingSearch(ProbeSearch):
    """Tries the sentences one by one, the shortest first. It then fills the allowed words with those that did most for
    their length, swaps one at a time, and after a success looks for shorter ones. A sentence may repeat.

    Args:
        effort: The most queries before a success. Up to half go to single sentences.
        seed: Decides, with the example, every random choice.
    """

    transformation_type = Pads

    def __init__(self, *, effort: int = 160, seed: int = 0) -> None:
        check_count("effort", effort)
        check_count("seed", seed, 0)
        self.effort, self.seed = effort, seed

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        state = _PaddingState(self, initial_result, seeded(self.seed, initial_result.attacked_text.text))
        state.try_singles(self.effort // 2 or 1)
        state.ask_until_success(state.repeats(), self.effort)
        state.ask_until_success(state.neighbours(), self.effort)
        for _ in range(_RETRIES if succeeded(state.best) else 0):
            state.shorten()
            state.room = state.padding.words - 1
            state.ask_until_success(state.repeats(), state.tried + _QUERIES_A_STEP)
        state.shorten()
        return self.record_of(state.best, state.candidates.any_found)

    def most_queries(self, max_words: int) -> int:
        """The most queries that it makes. Shortening a success takes a step for each word at the most."""
        return self.effort + _QUERIES_A_STEP * (max_words + 2 * _RETRIES + 1)

    def extra_repr_keys(self) -> list[str]:
        return ["effort"]


class _PaddingState:
    """One example's best padding so far, and what each sentence did alone."""

    def __init__(self, search: PaddingSearch, initial: GoalFunctionResult, generator: random.Random) -> None:
        self.search, self.initial, self.generator = search, initial, generator
        self.candidates = Candidates(search, initial.attacked_text)
        self.source: Pads = self.candidates.transformation
        self._indices = search.get_indices_to_order(initial.attacked_text)[1]
        self.best, self.padding = initial, _Padding()
        self.side, self.room = self.source.positions[0], self.source.max_words
        self.ranked: list[str] = []  # the sentences that did most for their length first
        self._gains: dict[_Padding, float] = {}
        self._tried: set[_Padding] = set()

    @property
    def tried(self) -> int:
        return len(self._tried)

    def try_singles(self, effort: int) -> None:
        sentences = self.generator.sample(self.source.sentences, len(self.source.sentences))
        # A few on both sides show which side counts: a model may never read the end of a long text.
        few = sorted(sentences, key=count_words)[: _QUERIES_A_STEP // 2]
        self.ask_until_success((_Padding(((side, one),)) for one in few for side in self.source.positions), effort)
        self.side = max(self.source.positions, key=lambda side: sum(abs(self._gain(side, one)) for one in few))
        chosen = sorted(sentences[: max(effort - self.tried, 0)], key=count_words)
        self.ask_until_success((_Padding(((self.side, one),)) for one in chosen), effort)
        self.ranked = sorted(sentences, key=lambda one: -self._gain(self.side, one) / count_words(one))

    def _gain(self, side: str, sentence: str) -> float:
        return self._gains.get(_Padding(((side, sentence),)), 0.0)

    def repeats(self) -> Iterator[_Padding]:
        """The best sentences together, and each of them over and over."""
        for side in sorted(self.source.positions, key=lambda side: side != self.side):
            yield self._filled(_Padding(), ((side, one) for one in self.ranked))
            for sentence in self.ranked[:_REPEATED]:
                yield self._filled(_Padding(), [(side, sentence)] * self.source.max_words)

    def _filled(self, padding: _Padding, parts: Iterable[tuple[str, str]]) -> _Padding:
        kept, room = list(padding.parts), self.room - padding.words
        for side, sentence in parts:
            if (words := count_words(sentence)) <= room:
                kept.append((side, sentence))
                room -= words
        return _Padding(tuple(kept))

    def neighbours(self) -> Iterator[_Padding]:
        """The best padding with some sentences taken out, and filled up again."""
        weights = [1 / (rank + 2) for rank in range(len(self.ranked))]
        for _ in range(_DRAWS_A_QUERY * self.search.effort if self.ranked else 0):
            padding = self.padding
            for _ in range(min(self.generator.choice([1, 1, 2, 3]), len(padding.parts))):
                padding = padding.without(self.generator.randrange(len(padding.parts)))
            sentences = self.generator.choices(self.ranked, weights, k=self.source.max_words)
            side = self.generator.choice([self.side, *self.source.positions])
            yield self._filled(padding, ((side, one) for one in sentences))

    def ask_until_success(self, paddings: Iterable[_Padding], effort: int) -> None:
        new = filter(self._is_new, paddings)
        while not (succeeded(self.best) and self.padding.words <= self.room) and self.search.queries_left:
            if not (batch := list(islice(new, max(0, min(_QUERIES_A_STEP, effort - self.tried))))):
                return
            self._keep_best(self._ask(batch))

    def _is_new(self, padding: _Padding) -> bool:
        """Whether this padding has not been tried. It counts as tried from now on."""
        is_new = bool(padding.parts) and padding not in self._tried
        self._tried.add(padding)
        return is_new

    def _ask(self, paddings: Sequence[_Padding]) -> dict[_Padding, GoalFunctionResult]:
        original = self.initial.attacked_text
        texts: dict[_Padding, AttackedText] = {}
        for padding in paddings:
            if text := self.source.padded(original, self._indices, padding.on("before"), padding.on("after")):
                text.attack_attrs["last_transformation"] = self.source
                if self.candidates.prefilter([text], original):
                    texts[padding] = text
        results = self.search.query_each(texts)
        self._gains |= {one: log_odds(result.score) - log_odds(self.initial.score) for one, result in results.items()}
        return results

    def _keep_best(self, results: dict[_Padding, GoalFunctionResult]) -> bool:
        """Keep the shortest success, or a failure that is at least as harmful, and say whether one was kept."""

        def merit(padding: _Padding, result: GoalFunctionResult) -> tuple[bool, int, tuple[bool, float, float]]:
            return succeeded(result), -padding.words if succeeded(result) else 0, severity(result)

        for padding, result in sorted(results.items(), key=lambda pair: merit(*pair), reverse=True):
            is_better = merit(padding, result) >= merit(self.padding, self.best)
            if is_better and self.candidates.confirm([result.attacked_text], self.initial.attacked_text):
                self.best, self.padding = result, padding
                return True
        return False

    def shorten(self) -> None:
        while succeeded(self.best) and self.search.queries_left:
            fewer = (self.padding.without(place) for place in range(len(self.padding.parts)))
            # Runs of one sentence give the same padding wherever one is taken out.
            if not self._keep_best(self._ask([one for one in dict.fromkeys(fewer) if one.parts][:_QUERIES_A_STEP])):
                return
