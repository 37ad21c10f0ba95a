"""Two threats of your own. From Python, give the objects: `check(model, data, threats=[shout, swapped_letters])`.

textattack-probe check distilbert/distilbert-base-uncased-finetuned-sst-2-english -n 3 \
    --threat recipes/own_threat.py:shout --threat recipes/own_threat.py:swapped_letters
"""

from textattack.transformations import WordSwapNeighboringCharacterSwap

from textattack_probe.constraints import ContentWordsOnly, EditBudget
from textattack_probe.threats import Threat


def shout(text: str) -> list[str]:
    return [text.upper(), text.upper().replace(".", "!!!")]


swapped_letters = Threat.of(
    WordSwapNeighboringCharacterSwap(random_one=False),
    [ContentWordsOnly(), EditBudget(max_words=2)],
    name="swapped-letters",
)
