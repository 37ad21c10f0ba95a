"""The base of our searches, and the record that each returns."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from textattack.goal_function_results import GoalFunctionResult
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText

from textattack_probe.search_methods.candidates import Key, succeeded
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
    transformation_type: type = object  # the protocol that the attack's transformation must follow
    _importance: Importance | None = None

    @abstractmethod
    def search(self, initial_result: GoalFunctionResult) -> SearchRecord: ...

    def check_victim(self) -> None:
        """Refuse a victim that this search cannot attack."""

    def check_transformation_compatibility(self, transformation: object) -> bool:
        return isinstance(transformation, self.transformation_type)

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        self.check_victim()
        self._importance = None
        self.record = self.search(initial_result)
        return self.record.best

    def query(self, texts: Iterable[AttackedText]) -> list[GoalFunctionResult]:
        """The results for as many of the texts as the query budget allows."""
        return list(self.get_goal_results(list(texts))[0])

    def query_each(self, texts: Mapping[Key, AttackedText]) -> dict[Key, GoalFunctionResult]:
        """The same results, each under its text's key."""
        return dict(zip(texts, self.query(texts.values()), strict=False))

    @property
    def queries_left(self) -> float:
        return float(self.goal_function.query_budget - self.goal_function.num_queries)

    def record_of(self, best: GoalFunctionResult, covered: bool, certified: bool | None = None) -> SearchRecord:
        stop = Stop.FINISHED if self.queries_left else Stop.OUT_OF_QUERIES
        return SearchRecord(best, covered, Stop.SUCCEEDED if succeeded(best) else stop, certified, self._importance)

    @property
    def is_black_box(self) -> bool:
        return True
