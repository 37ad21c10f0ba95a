"""When a search for one edit had better stop."""

from collections.abc import Sequence

from textattack_probe.search_methods.candidates import log_odds

# The share of the effort that a text gets however far it stays. Chosen on benchmarks/exact/sst2-fit.csv.
_LEAST_SHARE = 0.2
_SMALLEST_SCORE = 1e-20


def is_out_of_reach(start: float, scores: Sequence[float], effort: int) -> bool:
    """A text earns its effort by how much of the way to a wrong answer its best attempt has come, in log-odds.

    Edits with one score count once, so a model cannot end the search by ignoring them or by saturating. A search that
    has done no harm at all may be misled, and goes on too.
    """
    if max(scores, default=start) <= start or not _SMALLEST_SCORE < start < 0.5:
        return False
    progress = 1 - log_odds(max(scores)) / log_odds(start)
    return len(set(scores)) >= effort * (_LEAST_SHARE + progress)
