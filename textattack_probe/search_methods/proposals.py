"""A search among a few texts that cost more to check than to ask about."""

from dataclasses import replace

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity


class ProposalSearch(ProbeSearch):
    """Queries all that the transformation proposes. The expensive constraints see only what changed the answer.

    Args:
        kind: The name under which the worst result is reported.
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        candidates = Candidates(self, text)
        for result in sorted(self.query(candidates.propose(text)), key=severity, reverse=True):
            if result.output == initial_result.output or candidates.confirm([result.attacked_text], text):
                best = max(initial_result, result, key=severity)
                return replace(self.record_of(best, covered=True), by_kind={self.kind: result})
        return self.record_of(initial_result, covered=False)
