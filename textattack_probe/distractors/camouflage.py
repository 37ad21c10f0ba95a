"""Makes a distractor look at home in its passage, against a reader that distrusts a sentence which does not."""

from collections import Counter

from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.language.morphology import all_lemmas, lemmas
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.text.answers import Answers
from textattack_probe.text.changes import WORD

_TOPICS = 4
_FILLER = "which is a tale that curious visitors often hear from their guides"


class CamouflagingWriter(DistractorWriter):
    """Opens each sentence with the passage's commonest nouns: `As for the mill, the river and the town, ...`.

    Every other one also ends with words that say nothing, since a real sentence has words of its own.
    """

    def distractors(self, question: str, context: str, gold: Answers) -> list[str]:
        sentences = [camouflaged(one, question, context, gold) for one in super().distractors(question, context, gold)]
        return [one if number % 2 else lengthened(one) for number, one in enumerate(sentences)]


def lengthened(sentence: str) -> str:
    return f"{sentence.removesuffix('.')}, {_FILLER}."


def camouflaged(sentence: str, question: str, context: str, gold: Answers) -> str:
    taken = {lemma for word in WORD.findall(" ".join([question, *gold.texts])) for lemma in all_lemmas(word)}
    words = (word for word in WORD.findall(context) if word.isalpha() and len(word) > 2 and word.islower())
    nouns = Counter(word for word in words if set(lemmas(word)) == {"NOUN"} and not ENGLISH.is_stop_word(word))
    topics = [f"the {noun}" for noun, _ in nouns.most_common() if not all_lemmas(noun) & taken][:_TOPICS]
    if len(topics) < 2:
        return sentence
    first = sentence.partition(" ")[0]
    opening = sentence[0].lower() if ENGLISH.is_stop_word(first) else sentence[0]
    return f"As for {', '.join(topics[:-1])} and {topics[-1]}, {opening}{sentence[1:]}"
