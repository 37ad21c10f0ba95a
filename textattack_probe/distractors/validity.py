"""Whether a sentence distracts without answering the question or contradicting the passage."""

from functools import lru_cache

from rapidfuzz.distance import LCSseq

from textattack_probe.distractors.question import parse_question
from textattack_probe.distractors.tokens import read_tokens
from textattack_probe.distractors.word_lists import OPPOSITE_VERBS
from textattack_probe.language.antonyms import are_opposed
from textattack_probe.language.morphology import all_lemmas
from textattack_probe.language.profiles import ENGLISH, plain
from textattack_probe.models.semantics import EntailmentModel
from textattack_probe.text.answers import Answers
from textattack_probe.text.changes import WORD
from textattack_probe.text.passages import sentences

_CONTRADICTION = 0.9
_GRADING = {"most", "more"}


def _content(text: str) -> list[str]:
    words = (plain(word).removesuffix("'s") for word in WORD.findall(text))
    return list(dict.fromkeys(word for word in words if word not in ENGLISH.stop_words - _GRADING))


def _missing(words: list[str], others: list[str]) -> list[str]:
    """The words that the others do not hold in any inflection."""
    forms = {lemma for other in others for lemma in all_lemmas(other)}
    return [word for word in words if not all_lemmas(word) & forms]


@lru_cache(maxsize=256)
def _subject_matter(question: str) -> tuple[list[str], list[str]]:
    """The question's names, numbers and nouns, and then its other content words.

    What is asked for is left out, unless it is a name: `Chicago` answers `what city` without saying `city`.
    """
    tokens = read_tokens(question)
    parsed = parse_question(tokens)
    noun = parsed.asked.noun if parsed else ()
    asked = {token.start for token in noun if not (token.is_name or any(map(str.isdigit, token.text)))}
    kept = [token for token in tokens if token.start not in asked and token.word not in ("many", "much", "name")]
    nominal = [token.text for token in kept if token.is_noun or token.tag in ("CRD", "ORD")]
    return _content(" ".join(nominal)), _content(" ".join(token.text for token in tokens))


def only_distracts(question: str, context: str, sentence: str, gold: Answers, model: str) -> bool:
    """Whether a sentence holds no gold answer, answers another question, and does not contradict the passage."""
    if gold.occur_in(sentence) or not differs_from(question, sentence):
        return False
    return not contradicts(context, question, sentence, model)


def restates(question: str, added: str, gold: Answers, max_in_order: int) -> bool:
    """Whether added words hold a gold answer, or more than a few of the question's words in their order."""
    in_order = LCSseq.similarity(WORD.findall(question.casefold()), WORD.findall(added.casefold()))
    return in_order > max_in_order or gold.occur_in(added)


def differs_from(question: str, sentence: str) -> bool:
    """Whether a name, number or noun of the question gave way to another, or one of its words to an opposite.

    A sentence that only leaves something out still answers the question, so beside its answer it must bring a new word.
    """
    nominal, every = _subject_matter(question)
    said = _content(sentence)
    new = _missing(said, every)
    opposed = any(_opposite(old, word) for old in _missing(every, said) for word in new)
    return opposed or (bool(_missing(nominal, said)) and len(new) > 1)


def _opposite(old: str, new: str) -> bool:
    listed = any(OPPOSITE_VERBS.get(lemma) in all_lemmas(new) for lemma in all_lemmas(old))
    return listed or are_opposed(old, new, ENGLISH)


def contradicts(context: str, question: str, sentence: str, model: str) -> bool:
    """Whether the passage says otherwise about the sentence's own subject.

    An entailment model calls any two sentences of one shape contradictory, even about different people. So it sees
    only the passage's sentences that share with this one a word that the question lacks, and one more.
    """
    said = _content(sentence)
    new = _missing(said, _content(question))
    related = []
    for statement in sentences(context):
        absent = _missing(said, _content(statement))
        if len(said) - len(absent) > 1 and any(word not in absent for word in new if word not in ("known", "called")):
            related.append((statement, sentence))
    return bool(related) and any(v.contradiction > _CONTRADICTION for v in EntailmentModel(model).judge(related))
