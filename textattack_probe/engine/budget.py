"""A user's limits on the work for one result."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from textattack import Attack
from textattack.attack_results import AttackResult
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.runs.records import Reason
from textattack_probe.text.attacked import new_text
from textattack_probe.text.spans import Columns
from textattack_probe.utils.lanes import clock
from textattack_probe.utils.timeouts import call_within

Value = TypeVar("Value")
# It is shown each batch of results, and answers whether the attack has done enough.
Observer = Callable[[Sequence[GoalFunctionResult]], bool]


def hard_limit(max_seconds: float) -> float:
    """When to interrupt. A search that can still stop by itself keeps its best attempt, so it gets a little longer."""
    return max_seconds + max(1.0, max_seconds / 10)


class Budget:
    """Queries and seconds, shared by all the attacks that it runs. `limit` names the one that ended a search."""

    def __init__(self, max_queries: int | None, max_seconds: float) -> None:
        self.max_queries, self.max_seconds = max_queries or math.inf, max_seconds
        self.started = clock()
        self.queries = 0
        self.limit: Reason | None = None

    @property
    def seconds(self) -> float:
        return clock() - self.started

    def within_time(self, work: Callable[[], Value]) -> Value:
        """The work's result, or `TimedOut`."""
        return call_within(hard_limit(self.max_seconds), work)

    def is_spent(self) -> bool:
        if self.seconds > self.max_seconds:
            self.limit = self.limit or Reason.TIME
        if self.queries >= self.max_queries:
            self.limit = self.limit or Reason.QUERIES
        return self.limit is not None

    def attack(self, attack: Attack, columns: Columns, truth: object, observer: Observer | None = None) -> AttackResult:
        """Every search knows how to stop at a spent query budget, so that is how anything else stops it too."""
        goal = attack.goal_function
        get_results = type(goal).get_results

        def watched(texts: list[AttackedText], **options: bool) -> tuple[list[GoalFunctionResult], bool]:
            if self.limit is None and self.seconds > self.max_seconds:
                self.limit = Reason.TIME
                goal.query_budget = min(goal.query_budget, goal.num_queries + min(len(texts), goal.batch_size))
            results, search_over = get_results(goal, texts, **options)
            self.queries += len(results)
            if self.queries >= self.max_queries:
                self.limit = self.limit or Reason.QUERIES
            if observer and observer(results):
                goal.query_budget, search_over = goal.num_queries, True
            return results, search_over

        goal.get_results = attack.search_method.get_goal_results = watched
        goal.query_budget = self.max_queries - self.queries
        attack.clear_cache()  # Stock recipes keep their caches after a skip or an error.
        return attack.attack(new_text(columns), truth)
