"""Either-or questions, whose fake answer is the other option."""

from textattack_probe.distractors.fake_answers import FakeAnswer, Form
from textattack_probe.distractors.frames import declarative
from textattack_probe.distractors.gaps import Frame, Role
from textattack_probe.distractors.tokens import AUXILIARIES, Token, Tokens
from textattack_probe.text.answers import Answers

_LONGEST_OPTION = 3


def either_or(question: Tokens, gold: Answers) -> tuple[Frame, FakeAnswer] | None:
    """`Do big dogs live longer or shorter?` gives `Big dogs live |` and `longer`."""
    tokens = tuple(token for token in question if token.text not in '"“”')
    middle = max((at for at, token in enumerate(tokens[:-1]) if token.word == "or"), default=0)
    if middle < 3 or tokens[0].word not in AUXILIARIES or tokens[middle + 1].word in AUXILIARIES:
        return None
    start, end = _options(tokens, middle)
    options = [" ".join(token.text for token in own) for own in (tokens[start:middle], tokens[middle + 1 : end])]
    gap = Token("", tokens[middle - 1].tag)
    if not (words := declarative((*tokens[:start], gap, *tokens[end:]), gap)):
        return None
    at = words.index(gap)
    return Frame(words[:at], Role.PREDICATE, words[at + 1 :]), FakeAnswer(min(options, key=gold.f1), Form.NAME)


def _options(tokens: Tokens, middle: int) -> tuple[int, int]:
    """Where the first starts and the second ends. They end in words of one class, and start alike if they can."""
    following = range(middle + 1, min(middle + 1 + _LONGEST_OPTION, len(tokens)))
    last = next((at for at in following if tokens[at].tag[:2] == tokens[middle - 1].tag[:2]), middle + 1)
    preceding = range(middle - 1, max(middle - 1 - _LONGEST_OPTION, 1), -1)
    return next((at for at in preceding if tokens[at].tag[:2] == tokens[middle + 1].tag[:2]), middle - 1), last + 1
