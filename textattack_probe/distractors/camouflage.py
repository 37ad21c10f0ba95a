"""Makes a distractor look at home in its passage, against a reader that distrusts a sentence which does not."""

import re
from collections import Counter

from textattack_probe.language.morphology import all_lemmas, lemmas
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.text.answers import Answers
from textattack_probe.text.changes import WORD

_ANY_TOPICS = ("period", "region")
_FILLER = "in a tale often told by elderly guides to curious visitors"
# An aside can stand before these. The verbs come first, since it reads best there.
_BREAKS = (
    re.compile(r"(?<=\w) (?=(?:is|are|was|were|has|have|had|can|could|will|would) )"),
    re.compile(r"(?<=\w) (?=(?:in|on|at|by|for|with|from|through) )"),
)


def wordings(sentence: str, question: str, context: str, gold: Answers) -> list[str]:
    """Return the sentence as it is, and with the passage's commonest nouns after it and inside it.

    The words after it have no mark before them, or they could be cut off as a clause.
    """
    first, second, *_ = [*_topics(question, context, gold), *_ANY_TOPICS]
    aside = f"according to one account of the {first} in a book about the {second}"
    worded = [sentence, f"{sentence.removesuffix('.')} {aside} {_FILLER}."]
    if pattern := next((pattern for pattern in _BREAKS if pattern.search(sentence)), None):
        worded.append(pattern.sub(f", {aside}, ", sentence, count=1))
    return worded


def _topics(question: str, context: str, gold: Answers) -> list[str]:
    taken = {lemma for word in WORD.findall(" ".join([question, *gold.texts])) for lemma in all_lemmas(word)}
    words = (word for word in WORD.findall(context) if word.isalpha() and len(word) > 2 and word.islower())
    nouns = Counter(word for word in words if set(lemmas(word)) == {"NOUN"} and not ENGLISH.is_stop_word(word))
    return [noun for noun, _ in nouns.most_common() if not all_lemmas(noun) & taken]
