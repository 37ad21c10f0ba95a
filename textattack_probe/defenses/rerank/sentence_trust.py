"""How well each sentence of a passage agrees with a question, and belongs with the other sentences."""

import math
from collections.abc import Sequence

from textattack_probe.defenses.rerank.sentence_words import Overlap, overlaps

# In logits. Fitted to the reference reader's best span in each sentence, on 200 questions that no benchmark uses: clean
# (with eight times the weight), and with plain and camouflaged distractors.
_A_MISSING_NAME, _A_MISSING_WORD, _A_LONE_WORD = -8.5, -0.9, -3.3
_ECHO, _CONNECTED, _OWN_WORDS = -8.0, 6.7, 2.8


def trust(question: str, sentences: Sequence[str]) -> list[float]:
    """What to add to the logit of an answer in each sentence. Their order plays no part."""
    return [_agreement(overlap) + _belonging(overlap) for overlap in overlaps(question, sentences)]


def _agreement(overlap: Overlap) -> float:
    """A distractor lacks some word of the question that the passage has, and repeats the others in their order."""
    return (
        _A_MISSING_NAME * min(len(overlap.elsewhere & overlap.question.names), 2)
        + _A_MISSING_WORD * min(len(overlap.elsewhere - overlap.question.names), 3)
        + _A_LONE_WORD * min(overlap.lone, 3)
        + _ECHO * overlap.echoed / overlap.pairs
    )


def _belonging(overlap: Overlap) -> float:
    """A true sentence says more than was asked, and some of that comes up in other sentences."""
    connected = _CONNECTED if overlap.unasked != overlap.novel else 0.0
    return connected + _OWN_WORDS * math.log1p(len(overlap.novel))
