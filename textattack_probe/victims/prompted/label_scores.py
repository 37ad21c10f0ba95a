"""Class scores from a reply, with the log-probabilities that a server sends beside it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from textattack_probe.victims.prompted.replies import Mention, label_in

_SLIGHT_LEAD = 1 + 1e-6
_LEAST = 1e-12


@dataclass(frozen=True, slots=True)
class ReplyToken:
    """One of a reply's tokens, with the log-probability of each that could have stood there, its own included."""

    text: str
    options: Mapping[str, float]


def label_scores(reply: str, tokens: Sequence[ReplyToken], labels: Sequence[str]) -> list[float]:
    """Return a score for each class and a last for abstaining. The class that the reply gives has the greatest."""
    if (given := label_in(reply, labels)) is None:
        return [0.0] * len(labels) + [1.0]
    scores = [0.0] * len(labels)
    spelled = label_in("".join(token.text for token in tokens), labels)
    if spelled and spelled.label == given.label and spelled.end:
        scores = _along(tokens, spelled, [_letters(label) for label in labels])
    rival = max(score for number, score in enumerate(scores) if number != given.label)
    scores[given.label] = max(scores[given.label], rival * _SLIGHT_LEAD, _LEAST)
    return [score / sum(scores) for score in scores] + [0.0]


def _along(tokens: Sequence[ReplyToken], mention: Mention, names: Sequence[str]) -> list[float]:
    """Follow the tokens of the name, and credit each turning that was not taken to the classes that it leads to."""
    scores, rivals = [0.0] * len(names), set(range(len(names))) - {mention.label}
    reached, written, end = 1.0, "", 0
    for token in tokens:
        end += len(token.text)
        if end <= mention.start:
            continue
        chances = {text: math.exp(min(logprob, 0)) for text, logprob in token.options.items()}
        staying = 0.0
        for text, chance in chances.items():
            begun = _letters(written + text)
            leads_to = [number for number in rivals if begun and names[number].startswith(begun)]
            if text == token.text or (begun and names[mention.label].startswith(begun)):
                staying += chance
                continue
            for number in leads_to:
                scores[number] += reached * chance / len(leads_to)
        written += token.text
        parted = {number for number in rivals if not names[number].startswith(_letters(written))}
        # A class whose token is not listed is no likelier than the last one that is, or than all that is left.
        unlisted = max(min(*chances.values(), 1 - sum(chances.values())), _LEAST)
        for number in parted:
            scores[number] = scores[number] or reached * unlisted
        reached, rivals = reached * staying, rivals - parted
        if not rivals or end >= mention.end:
            break
    scores[mention.label] = reached
    return scores


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
