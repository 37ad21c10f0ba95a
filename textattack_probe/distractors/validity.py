"""Whether a sentence distracts without answering the question or contradicting the passage."""

from functools import lru_cache

from rapidfuzz.distance import LCSseq

from textattack_probe.distractors.fiction import lie_in
from textattack_probe.distractors.names import is_a_kind
from textattack_probe.distractors.question import parse_question
from textattack_probe.distractors.tokens import read_tokens
from textattack_probe.distractors.word_lists import OPPOSITE_VERBS, is_same_place
from textattack_probe.language.antonyms import are_opposed
from textattack_probe.language.morphology import all_lemmas, lemmas
from textattack_probe.language.profiles import ENGLISH, plain
from textattack_probe.language.senses import stands_for
from textattack_probe.models.semantics import EntailmentModel
from textattack_probe.text.answers import Answers
from textattack_probe.text.changes import WORD
from textattack_probe.text.passages import sentences

_CONTRADICTION, _ENTAILMENT = 0.9, 0.3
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


@lru_cache(maxsize=256)
def _counted(question: str) -> list[str]:
    """The nouns of the asking phrase that do not name the answer's kind: `how many ships`, `what part of the ship`."""
    if not (parsed := parse_question(read_tokens(question))):
        return []
    asked = parsed.asked
    return _content(" ".join(token.text for token in asked.noun if token.is_noun and token not in asked.kind))


def only_distracts(question: str, context: str, sentence: str, gold: Answers, model: str) -> bool:
    """Whether a sentence holds no gold answer, answers another question, and does not contradict the passage."""
    if gold.occur_in(sentence):
        return False
    if lie_in(sentence):
        return True
    if not differs_from(question, sentence):
        return False
    return not rewords(question, sentence, model) and not contradicts(context, f"{question} {gold}", sentence, model)


def restates(question: str, added: str, gold: Answers, max_in_order: int) -> bool:
    """Whether added words hold a gold answer, or more than a few of the question's words in their order."""
    in_order = LCSseq.similarity(WORD.findall(question.casefold()), WORD.findall(added.casefold()))
    return in_order > max_in_order or gold.occur_in(added)


def differs_from(question: str, sentence: str) -> bool:
    """Whether a name, number or noun of the question gave way to another, or one of its words to an opposite.

    A sentence that only leaves something out still answers the question, so it must bring a new word beside its
    answer, which is new too unless the question lists it.
    """
    nominal, every = _subject_matter(question)
    said = _content(sentence)
    new = _missing(said, every)
    opposed = any(_opposite(old, word) for old in _missing(every, said) for word in new)
    replaced = [old for old in _missing(_counted(question), said) if _in_place_of(old, new, question, sentence)]
    gone = [old for old in (*_missing(nominal, said), *replaced) if not any(_stands_for(word, old) for word in new)]
    fewest_new = 1 if " or " in question else 2
    return opposed or (bool(gone) and len(new) >= fewest_new)


def _stands_for(new: str, old: str) -> bool:
    """Whether the new word means the old one, also when both are names whose capitals were dropped."""
    return stands_for(new, old) or stands_for(new.title(), old.title()) or is_same_place(new, old)


def rewords(question: str, sentence: str, model: str) -> bool:
    """Whether all that changed is common nouns, each for one that says as much."""
    nominal, every = _subject_matter(question)
    said, tokens = _content(sentence), read_tokens(question)
    gone, new = _missing([*nominal, *_counted(question)], said), _missing(said, every)
    names = {token.word for token in tokens if token.is_name or not token.text.isalpha()}
    if names.intersection(gone) or any(_opposite(old, word) for old in _missing(every, said) for word in new):
        return False
    others = {old: _in_place_of(old, new, question, sentence) for old in gone}
    return all(any(says_as_much(word, old, model) for word in words) for old, words in others.items())


def _in_place_of(old: str, new: list[str], question: str, sentence: str) -> list[str]:
    """Those of the new nouns that have a neighbour of the old one's."""
    nouns = (word for word in new if "NOUN" in lemmas(word) and word not in ENGLISH.number_words)
    return [word for word in nouns if _beside(old, question) & _beside(word, sentence)]


def _beside(word: str, text: str) -> set[tuple[int, str]]:
    words = ["", *WORD.findall(plain(text).replace("'s", "")), ""]
    words = ["many" if one[:1].isdigit() or one in ENGLISH.number_words else one for one in words]
    places = (at for at, one in enumerate(words) if one == word)
    return {(side, words[at + side][:4]) for at in places for side in (-1, 1) if words[at + side]}


@lru_cache(maxsize=4096)
def says_as_much(new: str, old: str, model: str) -> bool:
    """Whether an entailment model takes either noun to imply the other, as `firm` does `company`."""
    pairs = [(f"It is the {one}.", f"It is the {other}.") for one, other in ((old, new), (new, old))]
    return any(verdict.entailment >= _ENTAILMENT for verdict in EntailmentModel(model).judge(pairs))


def _opposite(old: str, new: str) -> bool:
    listed = any(OPPOSITE_VERBS.get(lemma) in all_lemmas(new) for lemma in all_lemmas(old))
    return listed or are_opposed(old, new, ENGLISH)


@lru_cache(maxsize=256)
def contradicts(context: str, asked: str, sentence: str, model: str) -> bool:
    """Whether the passage says otherwise about the sentence's own subject.

    An entailment model calls any two sentences of one shape contradictory, even about different people. So it sees
    only the passage's sentences that share with this one a word that `asked`, the question with its answer,
    lacks, and one more.
    """
    said = _content(sentence)
    new = [word for word in _missing(said, _content(asked)) if not is_a_kind(word.title())]
    related = []
    for statement in sentences(context):
        absent = _missing(said, _content(statement))
        if len(said) - len(absent) > 1 and any(word not in absent for word in new):
            related.append((statement, sentence))
    return bool(related) and any(v.contradiction > _CONTRADICTION for v in EntailmentModel(model).judge(related))
