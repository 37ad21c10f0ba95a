"""Ways to change a text."""

from textattack_probe.transformations.add_decoy import AddDecoy
from textattack_probe.transformations.add_distractor import AddDistractor
from textattack_probe.transformations.add_padding import AddPadding
from textattack_probe.transformations.add_trigger import AddTrigger
from textattack_probe.transformations.add_words import AddWords
from textattack_probe.transformations.character_edits import CharacterEdits
from textattack_probe.transformations.disguise import Disguise
from textattack_probe.transformations.masked_word_swap import MaskedWordSwap
from textattack_probe.transformations.rephrase import Rephrase
from textattack_probe.transformations.rewrite import Rewrite
from textattack_probe.transformations.smuggle import Smuggle
from textattack_probe.transformations.typos import Typos

__all__ = [
    "AddDecoy",
    "AddDistractor",
    "AddPadding",
    "AddTrigger",
    "AddWords",
    "CharacterEdits",
    "Disguise",
    "MaskedWordSwap",
    "Rephrase",
    "Rewrite",
    "Smuggle",
    "Typos",
]
