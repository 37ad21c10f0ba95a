"""A search for a classifier that gives no scores."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

import numpy as np
from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.language import morphology
from textattack_probe.language.profiles import get_language
from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, shortened, succeeded
from textattack_probe.search_methods.group_testing import GroupTest
from textattack_probe.search_methods.protocols import ListsEdits
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.text.spans import Edit, Span
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

# How many edits to choose from, in the rarest words and in the next ones.
_EDITS_BY_RANK = (32,) * 12 + (8,) * 18
_QUERIES_A_STEP, _DRAWS_A_QUERY = 4, 10
# Chosen on SST-2's development rows 600 to 770, which no benchmark of this search uses.
_EXPLORING, _FIRST_SIZE, _PATIENCE = 0.9, 6, 12
_DOUBT, _BLIND_DOUBT = 0.4, 0.8

Group = tuple[int, ...]  # the places of some edits


class LabelOnlySearch(ProbeSearch):
    """Damages many words at once until the answer changes, learns from each answer which did it, and narrows down.

    Args:
        effort: The most queries for one example.
        max_edits: The most edits in a success, each in another word.
        language: Its rarer words are expected to matter more.
        seed: Decides, with the example, which edits are tried.
    """

    transformation_type = ListsEdits

    def __init__(self, *, effort: int = 100, max_edits: int = 3, language: str = "en", seed: int = 0) -> None:
        check_count("effort", effort)
        check_count("max_edits", max_edits)
        check_count("seed", seed, 0)
        self.effort, self.max_edits, self.language, self.seed = effort, max_edits, get_language(language).code, seed

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        candidates = Candidates(self, text)
        edits: list[Edit] = []
        word_of: list[int] = []
        words = self._words(candidates)
        for number, (word, _) in enumerate(words):
            own = list(islice(self._edits(word, candidates), _EDITS_BY_RANK[number]))
            edits += own
            word_of += [number] * len(own)
        if not edits:
            return self.record_of(initial_result, covered=False)
        generator = np.random.default_rng(seeded(self.seed, text.text).getrandbits(64))
        model = GroupTest(word_of, [weight for _, weight in words], generator)
        return self.record_of(_Narrowing(self, candidates, edits, model).success() or initial_result, covered=True)

    def _words(self, candidates: Candidates) -> list[tuple[Span, float]]:
        """The rarest words that may be changed, each with how much it is expected to matter."""
        text = candidates.original
        editable, columns = candidates.editable(text), columns_of(text)
        words = [word for index, word in whole_words(text).items() if index in editable]
        zipf = {word: morphology.zipf(word.read(columns), self.language) for word in words}
        rarest = sorted(words, key=zipf.__getitem__)[: len(_EDITS_BY_RANK)]
        # From 0.5 for a word as common as `not`, to 1 for one as rare as `dull`.
        return [(word, min(max((7.5 - zipf[word]) / 3, 0.5), 1)) for word in rarest]

    def _edits(self, word: Span, candidates: Candidates) -> Iterator[Edit]:
        edits = candidates.shuffled_edits(shortened(word), self.seed, end=word.end)
        return (edit for edit in edits if candidates.apply([edit], candidates.original))

    def extra_repr_keys(self) -> list[str]:
        return ["effort", "max_edits"]


class _Narrowing:
    """One example's queries. The first of each step could be a success, and the others are large, to learn from."""

    def __init__(self, search: LabelOnlySearch, candidates: Candidates, edits: list[Edit], model: GroupTest) -> None:
        self._search, self._candidates, self._edits, self._model = search, candidates, edits, model
        self._changed: dict[Group, bool] = {}
        self._size = max(_FIRST_SIZE, search.max_edits + 1)

    @property
    def _queries_left(self) -> int:
        # The clean text is the first query.
        return int(min(self._search.effort - 1 - len(self._changed), self._search.queries_left))

    def success(self) -> GoalFunctionResult | None:
        found = None
        while not found and self._queries_left and (groups := list(islice(self._groups(), _QUERIES_A_STEP))):
            found = self._test(groups)
        while found and len(found[0]) > 1 and (fewer := self._test(combinations(found[0], len(found[0]) - 1))):
            found = fewer
        return found and found[1]

    def _groups(self) -> Iterator[Group]:
        drawn: set[Group] = set()
        learning = self._large_groups_tell()
        for attempt in range(_DRAWS_A_QUERY * _QUERIES_A_STEP):
            ranked = self._model.draw((_DOUBT if learning else _BLIND_DOUBT) * (1 + attempt / _DRAWS_A_QUERY))
            self._size = min(self._size, len(ranked))
            explores = learning and bool(drawn) and len(self._changed) < _EXPLORING * self._search.effort
            size = max(self._size, self._search.max_edits) if explores else self._search.max_edits
            group = tuple(sorted(ranked[:size]))
            if group not in drawn and group not in self._changed:
                drawn.add(group)
                yield group
        # With few words the guesses repeat themselves, and that must not end the search early.
        untried = ((edit,) for edit in range(len(self._edits)))
        yield from (group for group in untried if group not in drawn and group not in self._changed)

    def _large_groups_tell(self) -> bool:
        """Whether large groups still teach anything. They do not if garbled text falls into the example's class."""
        answers = [changed for group, changed in self._changed.items() if len(group) > self._search.max_edits]
        return len(answers) < _PATIENCE * (1 + sum(answers))

    def _test(self, groups: Iterable[Group]) -> tuple[Group, GoalFunctionResult] | None:
        """The first success that is small enough, and that the constraints allow."""
        fresh = [group for group in groups if group not in self._changed][: self._queries_left]
        most, candidates = self._search.max_edits, self._candidates
        original = candidates.original
        texts = {group: candidates.edited(original, [self._edits[place] for place in group]) for group in fresh}
        found = None
        for group, result in self._search.query_each(texts).items():
            self._changed[group] = changed = succeeded(result)
            if len(group) > most:
                # An answer says most at the size that changes half of them.
                self._size = max(self._size + (-1 if changed else 1), most + 1)
            elif changed and not found:
                allowed = candidates.confirm(candidates.prefilter([result.attacked_text], original), original)
                found = (group, result) if allowed else None
                changed = bool(allowed)  # Or the search would return to what it may not use.
            self._model.record(group, changed=changed)
        return found
