"""Makes a distractor look at home in its passage, against a reader that distrusts a sentence which does not."""

from collections import Counter

from textattack_probe.distractors.placements import as_clause
from textattack_probe.language.morphology import all_lemmas, lemmas
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.text.answers import Answers
from textattack_probe.text.changes import WORD

_TOPICS = 4
_FILLER = "which is a tale that curious visitors often hear from their guides"


def wordings(sentence: str, question: str, context: str, gold: Answers) -> list[str]:
    """Return the sentence as it is, camouflaged, and also lengthened."""
    hidden = camouflaged(sentence, question, context, gold)
    return [sentence, hidden, lengthened(hidden)]


def lengthened(sentence: str) -> str:
    """End the sentence with words that say nothing, since a real sentence has words of its own."""
    return f"{sentence.removesuffix('.')}, {_FILLER}."


def camouflaged(sentence: str, question: str, context: str, gold: Answers) -> str:
    """Open the sentence with the passage's commonest nouns: `As for the mill, the river and the town, ...`."""
    taken = {lemma for word in WORD.findall(" ".join([question, *gold.texts])) for lemma in all_lemmas(word)}
    words = (word for word in WORD.findall(context) if word.isalpha() and len(word) > 2 and word.islower())
    nouns = Counter(word for word in words if set(lemmas(word)) == {"NOUN"} and not ENGLISH.is_stop_word(word))
    topics = [f"the {noun}" for noun, _ in nouns.most_common() if not all_lemmas(noun) & taken][:_TOPICS]
    if len(topics) < 2:
        return sentence
    return f"As for {', '.join(topics[:-1])} and {topics[-1]}, {as_clause(sentence, f'{question} {context}')}."
