"""Which changes to a whole text work together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, combinations, islice

from more_itertools import unique_everseen
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.disguises.rewrites import Change, Step, fit_together
from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, log_odds, severity, succeeded
from textattack_probe.search_methods.protocols import Rewrites
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

_QUERIES_A_STEP, _DRAWS_A_STEP = 4, 60
# How often the best rewrite so far, the second and the third are built on.
_PARENT_WEIGHTS = (6, 2, 1)
# A kind that has done nothing is drawn so often, beside the one that has done most.
_LEAST_WEIGHT = 0.06
_NO_EFFECT = 1e-4
_PAIRED = 3

_Rewrite = tuple[Change, ...]


class RewriteSearch(ProbeSearch):
    """Tries each kind of rewrite once, and the best kinds in pairs. Then it adds a change to one of the best so far, or
    swaps one for another, and favours the kinds that have done most. A success keeps only the changes that it needs.

    Args:
        effort: The most queries. Each kind is tried once even so.
        seed: Decides, with the example, every random choice.
    """

    transformation_type = Rewrites

    def __init__(self, *, effort: int = 60, seed: int = 0) -> None:
        check_count("effort", effort)
        check_count("seed", seed, 0)
        self.effort, self.seed = effort, seed

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        state = _RewriteState(self, initial_result)
        by_kind = state.survey()
        pairs = state.best_pairs()
        while not succeeded(state.results[state.best]) and (room := min(self.room, _QUERIES_A_STEP)) > 0:
            if not state.ask(dict(islice(state.new_texts(chain(pairs, state.draws())), room))):
                break
        state.undo_what_is_not_needed()
        return replace(self.record_of(state.results[state.best], state.candidates.any_found), by_kind=by_kind)

    @property
    def room(self) -> int:
        return int(min(self.effort - self.goal_function.num_queries, self.queries_left))

    def extra_repr_keys(self) -> list[str]:
        return ["effort"]


class _RewriteState:
    """What has been tried on one example."""

    def __init__(self, search: RewriteSearch, initial: GoalFunctionResult) -> None:
        self.search, self.text = search, initial.attacked_text
        self.candidates = Candidates(search, self.text)
        self.transformation = self.candidates.transformation
        self.results: dict[_Rewrite, GoalFunctionResult] = {(): initial}
        self._editable = self.candidates.editable(self.text)
        self._kinds = {one: kind for kind in self.transformation.kinds for one in self.transformation.changes_of(kind)}
        self._generator = seeded(search.seed, self.text.text)
        self._seen = {self.text.text}
        self._draws: Counter[Change] = Counter()

    @property
    def best(self) -> _Rewrite:
        """Of several successes it is the one with the fewest changes."""
        successes = [rewrite for rewrite, result in self.results.items() if succeeded(result)]
        return min(successes, key=len) if successes else self._ranked()[0]

    def _ranked(self) -> list[_Rewrite]:
        """Of equal ones the latest comes first, so that the search moves on where nothing shows."""
        return sorted(self.results, key=lambda rewrite: severity(self.results[rewrite]))[::-1]

    def survey(self) -> dict[str, GoalFunctionResult]:
        """Try each kind by itself, with the first of its changes that fits the text."""
        texts: dict[_Rewrite, AttackedText] = {}
        for kind in self.transformation.kinds:
            texts |= islice(self.new_texts((change,) for change in self.transformation.changes_of(kind)), 1)
        return {self._kinds[change]: result for (change,), result in self.ask(texts).items()}

    def best_pairs(self) -> Iterator[_Rewrite]:
        """Pair the changes that did most by themselves, each of another step."""
        least = log_odds(self.results[()].score) + _NO_EFFECT
        harmful = (rewrite[0] for rewrite in self._ranked() if log_odds(self.results[rewrite].score) > least)
        best = list(unique_everseen(harmful, key=lambda change: change.step))[:_PAIRED]
        return filter(fit_together, combinations(best, 2))

    def new_texts(self, rewrites: Iterable[_Rewrite]) -> Iterator[tuple[_Rewrite, AttackedText]]:
        for rewrite in rewrites:
            text = self.transformation.rewritten(self.text, self._editable, rewrite)
            if text.text not in self._seen:
                self._seen.add(text.text)
                text.attack_attrs["last_transformation"] = self.transformation
                if self.candidates.confirm(self.candidates.prefilter([text], self.text), self.text):
                    yield rewrite, text

    def ask(self, texts: Mapping[_Rewrite, AttackedText]) -> dict[_Rewrite, GoalFunctionResult]:
        results = self.search.query_each(texts)
        self.results |= results
        self._draws.update(rewrite[0] for rewrite in results if rewrite)
        return results

    def draws(self) -> Iterator[_Rewrite]:
        """Yield a new change with as many of a good rewrite's changes as fit it."""
        parents, weights, draw = self._ranked()[: len(_PARENT_WEIGHTS)], self._weights(), self._generator
        for _ in range(_DRAWS_A_STEP):
            (parent,) = draw.choices(parents, _PARENT_WEIGHTS[: len(parents)])
            (kind,) = draw.choices(list(weights), list(weights.values()))
            changes = self.transformation.changes_of(kind)
            (new,) = draw.choices(changes, [1 / (1 + self._draws[change]) ** 2 for change in changes])
            rewrite: _Rewrite = (new,)
            for change in sorted(parent, key=lambda change: -weights[self._kinds[change]] * draw.random()):
                if fit_together((*rewrite, change)):
                    rewrite += (change,)
            yield rewrite

    def _weights(self) -> dict[str, float]:
        """A kind is worth the most that one of its changes has added to the others of a rewrite."""
        scores = {frozenset(rewrite): log_odds(result.score) for rewrite, result in self.results.items()}
        gains = dict.fromkeys(self.transformation.kinds, 0.0)
        for rewrite, score in scores.items():
            for change in rewrite:
                kind = self._kinds[change]
                gains[kind] = max(gains[kind], score - scores.get(rewrite - {change}, score))
        most = max(_NO_EFFECT, *gains.values())
        # Many kinds of one step do the same to a model, and would crowd out a step that has only one.
        steps: dict[str, Step] = {kind: change.step for change, kind in self._kinds.items()}
        rivals = Counter(steps.values())
        return {kind: (_LEAST_WEIGHT + gain / most) / rivals[steps[kind]] ** 0.5 for kind, gain in gains.items()}

    def undo_what_is_not_needed(self) -> None:
        best = self.best
        if len(best) > 1 and succeeded(self.results[best]):
            fewer = (tuple(other for other in best if other is not change) for change in best)
            self.ask(dict(islice(self.new_texts(fewer), max(self.search.room, 0))))
