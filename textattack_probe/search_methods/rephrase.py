"""Which rewordings to make together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from more_itertools import map_reduce, roundrobin
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.language.profiles import ENGLISH
from textattack_probe.rewordings.base import ENDING, GREETING, OPENING, SYNONYMS, Rewording, go_together
from textattack_probe.rewordings.kinds import MOST_SWAPS
from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, Key, answers_otherwise, log_odds, severity, succeeded
from textattack_probe.search_methods.protocols import Rewords
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.search_methods.reach import is_out_of_reach
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

_QUERIES_A_STEP = 3
_SWAPS_A_WORD = 3
# One text of each kind, one for each slot in each tone, and the swaps undone.
_FIXED_QUERIES = 20

_Choices = frozenset[Rewording]


class RephraseSearch(RankedSearch):
    """Tries each kind once by itself, and then puts phrases of one tone around the text. From the worst of those it
    changes one word or one phrase at a time. At last it undoes the swaps that a success does not need.

    Args:
        ranking: As for `AttentionRankedSearch`. It orders the words to swap.
        effort: The most single changes. A text that stays far from a wrong answer gets fewer.
        seed: Decides, with the example, which change of each kind is tried by itself.
    """

    transformation_type = Rewords

    def __init__(self, ranking: str | None = None, *, effort: int = 15, seed: int = 0) -> None:
        super().__init__(ranking, seed=seed)
        check_count("effort", effort, 0)
        self.effort = effort

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        state = _RephraseState(self, initial_result)
        by_kind = state.survey()
        state.surround()
        moves, scores, left = state.moves(), [state.best.score], self.effort
        while state.goes_on and not is_out_of_reach(initial_result.score, scores, 2 * self.effort):
            if not (batch := list(islice(moves, min(_QUERIES_A_STEP, left)))):
                break
            scores += [result.score for result in state.ask(dict(enumerate(batch))).values()]
            left -= len(batch)
        state.undo_needless_swaps()
        return replace(self.record_of(state.outcome, state.candidates.any_found), by_kind=by_kind)

    @property
    def most_queries(self) -> int:
        """The most queries that it makes, beside one for each word."""
        return 2 * self.effort + _FIXED_QUERIES  # A change is tried again if a kept swap spoiled it.

    def extra_repr_keys(self) -> list[str]:
        return ["ranking", "effort"]


class _RephraseState:
    """One example's worst rewordings so far, and how much harm each one added when it was tried."""

    def __init__(self, search: RephraseSearch, initial: GoalFunctionResult) -> None:
        self.search, self.initial, self.text = search, initial, initial.attacked_text
        self.candidates = Candidates(search, self.text)
        self.transformation: Rewords = self.candidates.transformation
        self.best = initial
        self._choices: _Choices = frozenset()
        self._listed = self.transformation.rewordings(self.text, self.candidates.editable(self.text))
        self._results: dict[_Choices, GoalFunctionResult | None] = {}  # None for one that a constraint refused.
        self._gains: dict[Rewording, float] = {}

    @property
    def goes_on(self) -> bool:
        return bool(self.search.queries_left) and not succeeded(self.best)

    @property
    def outcome(self) -> GoalFunctionResult:
        """The success, or else the worst text that has no swap which the expensive constraints have yet to see."""
        results = ((plan, result) for plan, result in self._results.items() if result)
        checked = (one for plan, one in results if answers_otherwise(one, self.initial) or not _swaps_in(plan))
        return self.best if succeeded(self.best) else max([self.initial, *checked], key=severity)

    def survey(self) -> dict[str, GoalFunctionResult]:
        """Try a random change of each kind by itself."""
        generator = seeded(self.search.seed, self.text.text)
        kinds = map_reduce(self._listed, lambda one: one.kind)
        return self.ask({kind: frozenset([generator.choice(own)]) for kind, own in kinds.items()})

    def surround(self) -> None:
        """Add a tone's first phrase for one slot after another, until they begin to help the model."""
        for phrases in self._tones():
            firsts = {one.slots: one for one in reversed(phrases)}
            stack: _Choices = frozenset()
            for phrase in (firsts[slot] for slot in (ENDING, GREETING, OPENING) if slot in firsts):
                if self.goes_on and (stack := stack | {phrase}) not in self._results:
                    self.ask({0: stack})
                if (result := self._results.get(stack)) and result.score < self.initial.score:
                    break

    def moves(self) -> Iterator[_Choices]:
        """Yield the sets to try, each the best one at that time with one change. Half of the changes are swaps."""
        phrases = chain.from_iterable(map(_by_turns, self._tones()))
        forms = (one for one in self._listed if not one.tone and self._gains.get(one, 0) >= 0)
        for one in roundrobin(self._likeliest_swaps(), roundrobin(forms, phrases)):
            if (choices := self._with(one)) not in self._results:
                yield choices

    def _tones(self) -> list[list[Rewording]]:
        """Return each tone's phrases, with the tone first that has done most harm."""
        tones = map_reduce((one for one in self._listed if one.tone), lambda one: one.tone)
        gains = {tone: [self._gains[one] for one in own if one in self._gains] for tone, own in tones.items()}
        return [tones[tone] for tone in sorted(tones, key=lambda tone: -sum(gains[tone]))]

    def _likeliest_swaps(self) -> Iterator[Rewording]:
        """Yield the swaps that pass the cheap checks: a few of each word, the important words first, then the rest."""
        if SYNONYMS not in self.transformation.kinds:
            return
        columns, words = columns_of(self.text), whole_words(self.text)
        content = [index for index, word in words.items() if not ENGLISH.is_stop_word(word.read(columns))]
        later = []
        for index in self.search.rank(self.initial, content):
            swaps = self.transformation.swaps_at(self.text, index)
            later.append(allowed := (one for one in swaps if self._texts({0: frozenset([one])})))
            yield from islice(allowed, _SWAPS_A_WORD)
        yield from roundrobin(*later)

    def _with(self, new: Rewording) -> _Choices:
        """Return the best choices with one more. What is in its way goes, and so does a swap too many."""
        kept = [one for one in self._choices if go_together(one, new)]
        swaps = self._weakest_swaps(kept) if new.kind == SYNONYMS else []
        return frozenset([*kept, new]).difference(swaps[: len(swaps) // MOST_SWAPS])

    def _weakest_swaps(self, choices: Iterable[Rewording]) -> list[Rewording]:
        return sorted(_swaps_in(choices), key=lambda one: (self._gains[one], repr(one)))

    def _texts(self, plans: Mapping[Key, _Choices]) -> dict[Key, AttackedText]:
        texts = {key: self.transformation.reworded(self.text, plan) for key, plan in plans.items()}
        return {key: text for key, text in texts.items() if self.candidates.prefilter([text], self.text)}

    def ask(self, plans: Mapping[Key, _Choices]) -> dict[Key, GoalFunctionResult]:
        """Query the plans, and keep the best. An equal one is kept too, to move on where nothing shows."""
        results = self.search.query_each(self._texts(plans))
        allowed = {key: result for key, result in results.items() if self._is_allowed(result)}
        self._results |= {plan: allowed.get(key) for key, plan in plans.items()}
        before, chosen = self.best, self._choices
        for key, result in allowed.items():
            self._gains |= dict.fromkeys(plans[key] - chosen, log_odds(result.score) - log_odds(before.score))
            if severity(result) >= severity(self.best):
                self.best, self._choices = result, plans[key]
        refused = [one for key in results if key not in allowed for one in sorted(plans[key] - chosen, key=repr)]
        if refused and self.goes_on and self._drop_refused_swaps(chosen):
            self.ask({one: plan for one in refused if (plan := self._with(one)) not in self._results})
        return allowed

    def _drop_refused_swaps(self, choices: _Choices) -> bool:
        """Go back to the worst text without those that change the meaning, since they would spoil every success."""
        texts = {swap: self.transformation.reworded(self.text, [swap]) for swap in _swaps_in(choices)}
        refused = {swap for swap, text in texts.items() if not self.candidates.confirm([text], self.text)}
        if refused:
            self._results |= {plan: None for plan in self._results if plan & refused}
            left = [(one, plan) for plan, one in self._results.items() if one]
            self.best, self._choices = max([(self.initial, frozenset()), *left], key=lambda pair: severity(pair[0]))
        return bool(refused)

    def _is_allowed(self, result: GoalFunctionResult) -> bool:
        """The expensive constraints see only a text that changed the answer."""
        is_same = not answers_otherwise(result, self.initial)
        return is_same or bool(self.candidates.confirm([result.attacked_text], self.text))

    def undo_needless_swaps(self) -> None:
        for swap in self._weakest_swaps(self._choices) if succeeded(self.best) else ():
            if (fewer := self._choices - {swap}) and fewer not in self._results:
                result = self.ask({0: fewer}).get(0)
                if result and succeeded(result):
                    self.best, self._choices = result, fewer


def _swaps_in(choices: Iterable[Rewording]) -> list[Rewording]:
    return [one for one in choices if one.kind == SYNONYMS]


def _by_turns(phrases: Sequence[Rewording]) -> Iterator[Rewording]:
    """Let the kinds and the slots take turns, each in its listed order."""
    return roundrobin(*map_reduce(phrases, lambda one: (one.kind, one.slots)).values())
