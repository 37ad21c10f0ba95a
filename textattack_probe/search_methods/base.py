"""The base of our searches, and the record that each returns."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from textattack.goal_function_results import GoalFunctionResult
from textattack.search_methods import SearchMethod

from textattack_probe.search_methods.candidates import queries_left, succeeded
from textattack_probe.text.spans import Span


class Stop(StrEnum):
    """Why a search ended."""

    SUCCEEDED = "succeeded"
    FINISHED = "finished"  # It spent its own effort, or had nothing more to try.
    OUT_OF_REACH = "out of reach"  # Its attempts stayed so far from a success that it saved the rest of its effort.
    OUT_OF_QUERIES = "out of queries"


@dataclass(frozen=True, slots=True)
class Importance:
    """How much each word of the original matters, by one ranking."""

    ranking: str
    weights: Mapping[Span, float]


@dataclass(frozen=True, slots=True)
class SearchRecord:
    """What a search found, and how far it got."""

    best: GoalFunctionResult
    covered: bool  # whether it had a candidate to try
    stop: Stop
    certified: bool | None = None  # only from an exhaustive search
    importance: Importance | None = None
    by_kind: Mapping[str, GoalFunctionResult] = field(default_factory=dict)  # each kind of edit, tried once by itself


class ProbeSearch(SearchMethod):
    """A search that returns a `SearchRecord`. TextAttack takes only the best result, so the last one is kept here."""

    record: SearchRecord | None = None

    @abstractmethod
    def search(self, initial_result: GoalFunctionResult) -> SearchRecord: ...

    def check_victim(self) -> None:
        """Refuse a victim that this search cannot attack."""

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        self.check_victim()
        self.record = record = self.search(initial_result)
        # Programs written for release 0.1.0 read these from the results. We read the record.
        record.best.had_candidates = record.covered
        if record.certified is not None:
            record.best.certified = record.certified
        if record.importance:
            initial_result.importance = record.importance.ranking, record.importance.weights
        return record.best

    def why_stopped(self, best: GoalFunctionResult) -> Stop:
        if succeeded(best):
            return Stop.SUCCEEDED
        return Stop.FINISHED if queries_left(self) else Stop.OUT_OF_QUERIES

    @property
    def is_black_box(self) -> bool:
        return True
