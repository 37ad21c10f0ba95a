"""What `explicit` makes of the lexicon that it shares with `restore`."""

from textattack_probe.runtime.restore.lexicon import Lexicon
from textattack_probe.runtime.restore.words import key_of

# Its slips and affixes are those of these languages.
CORRECTED = ("en", "de")


def is_known(word: str, lexicon: Lexicon) -> bool:
    """Whether a word is beyond doubt. The rare end of wordfreq's list is full of misspellings."""
    return key_of(word) in lexicon.seen or lexicon.is_real(key_of(word))


def targets_of(lexicon: Lexicon) -> list[str]:
    """The words that a typo may be corrected to, as the training texts spell them. wordfreq spells ß as ss."""
    own = {key.casefold(): key for key in lexicon.seen}
    return sorted(own.get(word, word) for word in lexicon.index.targets() if len(word) > 1)
