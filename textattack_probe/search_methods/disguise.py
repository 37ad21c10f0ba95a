"""Which words to disguise, and how."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.rankings.black_box import MOST_GROUPS, leave_many_out
from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, Key, log_odds, severity, succeeded
from textattack_probe.search_methods.protocols import HasKinds
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.text.attacked import whole_words
from textattack_probe.text.spans import Edit
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

_QUERIES_A_STEP = 4
_DRAWS_A_STEP = 40
# A text that scores as the original does was undone by the model, or the model gives only labels.
_NO_EFFECT, _COST_OF_NO_EFFECT = 1e-4, 0.1
# A text that has come this share of the way to a wrong answer gets the plain effort, and no text more than five times.
_USUAL_PROGRESS, _MOST_EFFORTS = 0.62, 5
_LEAST_WEIGHT = 0.02
_OTHER_WORD = 0.4


@dataclass(frozen=True, slots=True)
class _Choice:
    kind: str
    edit: Edit


# From a word's index to its disguise.
_Choices = Mapping[int, _Choice]


class DisguiseSearch(RankedSearch):
    """Tries each kind once on the most important words. From the worst of those it changes one word at a time, to
    another spelling or for another word, with the kinds that have done most on this text.

    Args:
        ranking: As for `AttentionRankedSearch`.
        max_words: The most words to disguise.
        effort: The queries after that first round, for a text that has come 60% of the way to a wrong answer.
            One that is nearer gets up to five times as many, and one that is further fewer. A query without any
            effect counts as a tenth.
        seed: Decides, with the example, every random choice.
    """

    transformation_type = HasKinds

    def __init__(self, ranking: str | None = None, *, max_words: int = 2, effort: int = 20, seed: int = 0) -> None:
        super().__init__(ranking, seed=seed)
        check_count("max_words", max_words)
        check_count("effort", effort, 0)
        self.max_words, self.effort = max_words, effort

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        state = _DisguiseState(self, initial_result)
        words = [index for index in whole_words(state.text) if state.can_disguise(index)]
        state.ranked = self._in_order(initial_result, words) if self.queries_left else []
        by_kind = state.survey()
        # A white-box ranking costs no queries and errs more often, so what it spares goes to the search.
        least = (2 if self.is_black_box else 3) * self.effort - self.goal_function.num_queries
        spent = 0.0
        while state.ranked and self.queries_left and not succeeded(state.best):
            if spent >= max(least, self._effort_at(state.progress)) or not (batch := state.neighbours()):
                break
            gains = [state.gain(result) for result in state.ask(dict(enumerate(batch))).values()]
            spent += sum(1 if abs(gain) > _NO_EFFECT else _COST_OF_NO_EFFECT for gain in gains) or 1
        state.undo_what_is_not_needed()
        return replace(self.record_of(state.best, state.candidates.any_found), by_kind=by_kind)

    def _in_order(self, initial_result: GoalFunctionResult, words: list[int]) -> list[int]:
        ranked = self.rank(initial_result, words)
        shows_nothing = self._importance and not any(self._importance.weights.values())
        if not (shows_nothing and self.ranking == "leave-one-out"):
            return ranked
        text = initial_result.attacked_text
        weights = leave_many_out(self.goal_function, text, [whole_words(text)[index] for index in ranked], self.seed)
        return [index for _, index in sorted(zip(weights, ranked, strict=True), key=lambda pair: -pair[0])]

    def _effort_at(self, progress: float) -> float:
        """The queries that a text earns by its progress. No progress at all does not show that it is out of reach."""
        if progress < _NO_EFFECT:
            return self.effort
        return self.effort * min((progress / _USUAL_PROGRESS) ** 4, _MOST_EFFORTS)

    @property
    def most_queries(self) -> int:
        """The most queries that it makes, beside one for each word and the first round."""
        return MOST_GROUPS + round(self.effort * _MOST_EFFORTS / _COST_OF_NO_EFFECT)

    def extra_repr_keys(self) -> list[str]:
        return ["ranking", "max_words", "effort"]


class _DisguiseState:
    """One example's best disguises so far, and what each kind has done."""

    def __init__(self, search: DisguiseSearch, initial: GoalFunctionResult) -> None:
        self.search, self.initial, self.text = search, initial, initial.attacked_text
        self.candidates = Candidates(search, self.text)
        self.transformation = self.candidates.transformation
        self.ranked: list[int] = []
        self.best = initial
        self.choices: _Choices = {}
        self._generator = seeded(search.seed, self.text.text)
        self._streams: dict[tuple[int, str], Iterator[Edit]] = {}
        self._firsts: dict[tuple[int, str], Edit | None] = {}
        self._asked: set[frozenset[Edit]] = set()
        self._visits: Counter[int] = Counter()
        self._gains: dict[str, float] = defaultdict(float)  # the most that a text has gained by each kind
        # How often each kind gave a score that was seen before, as every unknown word does to a bag of words.
        self._repeats: Counter[str] = Counter()
        self._scores: Counter[float] = Counter()

    def gain(self, result: GoalFunctionResult) -> float:
        return log_odds(result.score) - log_odds(self.initial.score)

    @property
    def progress(self) -> float:
        """How far the best text has come, from 0 for the original to 1 where the odds are even."""
        return self.gain(self.best) / max(-log_odds(self.initial.score), _NO_EFFECT)

    def _first(self, index: int, kind: str) -> Edit | None:
        if (key := (index, kind)) not in self._firsts:
            self._streams[key] = self.transformation.edits_of_kind(self.text, index, kind)
            self._firsts[key] = next(self._streams[key], None)
        return self._firsts[key]

    def can_disguise(self, index: int) -> bool:
        return any(self._first(index, kind) for kind in self.transformation.kinds)

    def survey(self) -> dict[str, GoalFunctionResult]:
        """Try each kind by itself, on the most important words that it fits."""
        plans = {}
        for kind in self.transformation.kinds:
            fitting = ((index, _Choice(kind, edit)) for index in self.ranked if (edit := self._first(index, kind)))
            choices = list(islice(fitting, self.search.max_words))
            while choices and not self._texts({kind: dict(choices)}):  # A constraint may allow fewer words.
                choices.pop()
            if choices and self._is_new(dict(choices)):
                plans[kind] = dict(choices)
        return self.ask(plans)

    def _is_new(self, choices: _Choices) -> bool:
        """Whether these choices have not been asked about. They count as asked from now on."""
        edits = frozenset(choice.edit for choice in choices.values())
        is_new = edits not in self._asked
        self._asked.add(edits)
        return is_new

    def neighbours(self) -> list[_Choices]:
        """A few new texts, each the best one with one word changed."""
        draws = (self._neighbour() for _ in range(_DRAWS_A_STEP))
        return list(islice(filter(self._is_new, draws), _QUERIES_A_STEP))

    def _neighbour(self) -> _Choices:
        # Where nothing shows, the ranking is all that is known, and each draw starts from it.
        choices = dict(self.choices) if self.progress >= _NO_EFFECT else {}
        for _ in range(1 if choices else self.search.max_words):
            choices = self._changed(choices, adds=self.progress < _NO_EFFECT)
        return choices

    def _changed(self, choices: dict[int, _Choice], *, adds: bool) -> dict[int, _Choice]:
        draw = self._generator
        others = [index for index in self.ranked if index not in choices]
        if others and (adds or draw.random() < _OTHER_WORD):
            weights = [1 / (rank + 1) ** 2 / (1 + self._visits[index]) for rank, index in enumerate(others)]
            (index,) = draw.choices(others, weights)
            self._visits[index] += 1
            if len(choices) == self.search.max_words:  # A less important word is likelier to give way.
                held = sorted(choices, key=self.ranked.index)
                del choices[draw.choices(held, [rank**2 for rank in range(1, len(held) + 1)])[0]]
        else:
            index = draw.choice(sorted(choices))
        kinds = [kind for kind in self.transformation.kinds if self._first(index, kind)]
        (kind,) = draw.choices(kinds, self._weights(kinds))
        edit = next(self._streams[index, kind], None) or self._first(index, kind)
        assert edit
        return choices | {index: _Choice(kind, edit)}

    def _weights(self, kinds: Sequence[str]) -> list[float]:
        most = max(_NO_EFFECT, *(self._gains[kind] for kind in kinds))
        return [(_LEAST_WEIGHT + (self._gains[kind] / most) ** 4) / (1 + self._repeats[kind]) ** 2 for kind in kinds]

    def _texts(self, plans: Mapping[Key, _Choices]) -> dict[Key, AttackedText]:
        return self.candidates.combine({key: [one.edit for one in plan.values()] for key, plan in plans.items()})

    def ask(self, plans: Mapping[Key, _Choices]) -> dict[Key, GoalFunctionResult]:
        """Query the plans, and keep the best. An equal one is kept too, to move on where nothing shows."""
        texts = self._texts(plans)
        results = self.search.query_each(texts)
        self._scores.update(round(self.gain(result), 4) for result in results.values())
        for key, result in results.items():
            self._learn({one.kind for index, one in plans[key].items() if self.choices.get(index) != one}, result)
        for key in sorted(results, key=lambda key: severity(results[key]), reverse=True):
            if severity(results[key]) >= severity(self.best) and self.candidates.confirm([texts[key]], self.text):
                self.best, self.choices = results[key], plans[key]
                break
        return results

    def _learn(self, kinds: set[str], result: GoalFunctionResult) -> None:
        gain = self.gain(result)
        for kind in kinds:
            if self._scores[round(gain, 4)] > 1:
                self._repeats[kind] += 1
            if gain > self.gain(self.best):
                self._gains[kind] = max(self._gains[kind], gain)

    def undo_what_is_not_needed(self) -> None:
        for index in sorted(self.choices) if succeeded(self.best) else ():
            fewer = {other: choice for other, choice in self.choices.items() if other != index}
            results = self.search.query(self._texts({index: fewer} if fewer else {}).values())
            if success := self.candidates.best_allowed(filter(succeeded, results), self.text):
                self.best, self.choices = success, fewer
