"""wordfreq's lists, each loaded once.

Its caches go by the arguments as they are written. A call that leaves out the default list, which its own calls name,
loads a second copy of some 25 MB.
"""

from wordfreq import get_frequency_dict, get_frequency_list


def frequencies(language: str) -> dict[str, float]:
    """Return each word's share of the language, the commonest first."""
    return get_frequency_dict(language, "best")


def words_by_centibel(language: str) -> list[list[str]]:
    return get_frequency_list(language, "best")
