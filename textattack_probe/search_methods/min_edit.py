"""A search for the fewest character edits."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from rapidfuzz.distance import Levenshtein
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.rankings import is_white_box
from textattack_probe.rankings.edit_priors import GradientPrior, Guess
from textattack_probe.rankings.white_box import margin_of
from textattack_probe.search_methods.bandit import Bandit
from textattack_probe.search_methods.base import SearchRecord, Stop
from textattack_probe.search_methods.candidates import Candidates, log_odds, shortened, succeeded
from textattack_probe.search_methods.protocols import ListsEdits
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.search_methods.reach import is_out_of_reach
from textattack_probe.text.attacked import columns_of, regions
from textattack_probe.text.spans import Edit
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count

_FIRST_REGIONS = 3
# Without a gradient, a region's edits all look alike, so more of them would only thin the search out.
_TRIES_A_REGION, _GUIDED_TRIES_A_REGION = 8, 2
_NEW_GRADIENTS = (6, 16, 35, 70, 140)  # after so many queries
_MOST_REFUSALS = 4  # for each query of the effort


class MinEditSearch(RankedSearch):
    """Looks for one edit that succeeds. Failing that, it keeps the best and looks again. At last it undoes what it can.

    Args:
        ranking: By default a gradient ranks the edits themselves. Any other ranking orders only the words, and
            `leave-one-out` needs no gradients.
        effort: The most queries for finding a single edit. Each further edit gets half as many. With a gradient, a
            text that stays far from a wrong answer gets fewer for the first.
        max_edits: The most edits.
        seed: Breaks ties between edits when there is no gradient.
    """

    transformation_type = ListsEdits

    def __init__(self, ranking: str | None = None, *, effort: int = 200, max_edits: int = 10, seed: int = 0) -> None:
        super().__init__(ranking, seed=seed)
        check_count("effort", effort)
        check_count("max_edits", max_edits)
        self.effort, self.max_edits = effort, max_edits

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        candidates, best = Candidates(self, initial_result.attacked_text), initial_result
        self._gave_up = False
        for step in range(self.max_edits):
            if succeeded(best) or not self.queries_left:
                break
            better = self._step(best, candidates, max(1, self.effort // 2) if step else self.effort)
            if better is None:
                break
            best = better
        while succeeded(best) and (simpler := self._undo_one(best, candidates)):
            best = simpler
        record = self.record_of(best, covered=candidates.any_found or not self.queries_left)
        return replace(record, stop=Stop.OUT_OF_REACH) if self._gave_up and record.stop == Stop.FINISHED else record

    def _step(self, current: GoalFunctionResult, candidates: Candidates, effort: int) -> GoalFunctionResult | None:
        text, bandit, prior = current.attacked_text, Bandit(), self._prior(current)
        waiting, pace = self._guesses(current, candidates, prior), _GUIDED_TRIES_A_REGION if prior else _TRIES_A_REGION
        scored: list[GoalFunctionResult] = []
        taken = opened = gradients = 0
        # A further edit is seldom out of reach, and one that is missed costs an edit more.
        traced, may_stop = current, bool(prior) and text is candidates.original
        while len(scored) < effort and taken < (1 + _MOST_REFUSALS) * effort and self.queries_left:
            self._gave_up = may_stop and is_out_of_reach(current.score, [one.score for one in scored], effort)
            if self._gave_up:
                break
            if prior and gradients < (due := sum(len(scored) >= count for count in _NEW_GRADIENTS)):
                gradients, closest = due, max([traced, *scored], key=lambda result: result.score)
                if closest is not traced:
                    prior.learn_from(columns_of(closest.attacked_text))
                    bandit.guesses, traced = prior.revised(bandit.guesses), closest
            # Listing a region's edits costs about as much as a query, so they are opened as the search goes on.
            for guesses in islice(waiting, max(0, _FIRST_REGIONS + taken // pace - opened)):
                bandit.add(guesses)
                opened += 1
            if not (chosen := bandit.choose(min(2 + len(scored) // 4, 8, effort - len(scored)))):
                if (more := next(waiting, None)) is None:
                    break
                bandit.add(more)
            taken += len(chosen)
            edited = {n: own[0] for n in chosen if (own := candidates.apply([bandit.guesses[n].edit], text))}
            results = self.query_each(edited)
            if success := candidates.best_allowed(filter(succeeded, results.values()), text):
                return success
            for index, result in results.items():
                bandit.record(index, log_odds(result.score) - log_odds(current.score))
            scored += results.values()
        # A victim that returns only labels scores 0 until it flips, so there any edit counts as progress.
        better = (r for r in scored if not succeeded(r) and (r.score > current.score or current.score == 0))
        return candidates.best_allowed(better, text)

    def _prior(self, current: GoalFunctionResult) -> GradientPrior | None:
        if self.ranking != "attention-gradient" or not is_white_box(self.victim):
            return None
        margin = margin_of(self.goal_function.ground_truth_output, self.target_class)
        return GradientPrior(self.victim, columns_of(current.attacked_text), margin)

    def _guesses(
        self, current: GoalFunctionResult, candidates: Candidates, prior: GradientPrior | None
    ) -> Iterator[list[Guess]]:
        """Each region's edits, the most promising region first."""
        text: AttackedText = current.attacked_text
        columns, places = columns_of(text), regions(text)
        if prior:
            editable = candidates.editable(text)
            for region in map(shortened, prior.order([places[index] for index in places if index in editable])):
                yield prior.guesses(region, list(candidates.transformation.edits(columns, region)))
            return
        generator = seeded(self.seed, text.text)
        for rank, index in enumerate(self.rank(current)):
            edits = candidates.transformation.edits(columns, shortened(places[index]))
            distinct = {tuple(edit.apply(columns).values()): edit for edit in edits}.values()
            yield [Guess(edit, hash((index, edit.start)), generator.random() - rank / 2) for edit in distinct]

    def _undo_one(self, success: GoalFunctionResult, candidates: Candidates) -> GoalFunctionResult | None:
        """A success with one edit fewer. A later edit often does the job alone."""
        text, old = success.attacked_text, columns_of(candidates.original)
        undoings = []
        for column, new in columns_of(text).items():
            for step in Levenshtein.editops(old[column], new):
                end = step.dest_pos if step.tag == "delete" else step.dest_pos + 1
                restored = "" if step.tag == "insert" else old[column][step.src_pos]
                undoings.append(Edit(column, step.dest_pos, end, restored))
        results = self.query(candidates.apply(undoings, text)) if len(undoings) > 1 else []
        return candidates.best_allowed(filter(succeeded, results), text)

    def extra_repr_keys(self) -> list[str]:
        return ["ranking", "effort", "max_edits"]
