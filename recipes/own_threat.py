"""Two threats of your own, beside one of ours.

python recipes/own_threat.py
textattack-probe check MODEL DATA --threat typos:1 --threat recipes/own_threat.py:shout
"""

from textattack.transformations import WordSwapNeighboringCharacterSwap

from textattack_probe import check
from textattack_probe.constraints import ContentWordsOnly, EditBudget
from textattack_probe.threats import Threat


def shout(text: str) -> list[str]:
    return [text.upper(), text.upper().replace(".", "!!!")]


swapped_letters = Threat.of(
    WordSwapNeighboringCharacterSwap(random_one=False),
    [ContentWordsOnly(), EditBudget(max_words=2)],
    name="swapped-letters",
)

if __name__ == "__main__":
    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    run = check(model, threats=["noise", shout, swapped_letters], n=2, out="runs/own-threats")
    for name, score in run.summary.threats.items():
        print(f"{name}: {score.value:.0%}")
