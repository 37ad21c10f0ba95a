"""How many calibration texts a defense may decline."""

from scipy.stats import binom

_CONFIDENCE = 0.9


def allowed_by_chance(texts: int, share: float) -> int:
    """The most for which, with 90% confidence, it declines at most `share` of new texts. 0 if the texts are too few."""
    return max(0, int(binom.ppf(1 - _CONFIDENCE, texts, share)) - 1)
