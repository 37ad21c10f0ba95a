"""Fills a frame's gap: the fake answer, worded to fit the phrase that asked."""

import re
from dataclasses import replace
from itertools import takewhile

from textattack_probe.distractors.fake_answers import FakeAnswer, Form
from textattack_probe.distractors.gaps import TIME_NOUNS, Frame, Role
from textattack_probe.distractors.neighbours import singular
from textattack_probe.distractors.question import Asked, is_finite
from textattack_probe.distractors.tokens import BE, Token, Tokens, detached, own_tokens, render, with_article
from textattack_probe.distractors.word_lists import KINDS
from textattack_probe.language.morphology import all_lemmas, conjugate, lemmas
from textattack_probe.language.profiles import word_set

_SHARES = word_set("percent percentage proportion fraction share amount number portion")
_NAMED_WITH_OF = word_set("city town village state province county island kingdom region country nation month")
_MOTION = word_set("go move travel return flee emigrate migrate relocate sail send retreat")
_LINKING = word_set("be become seem remain consider call deem find feel look as")
_LABELLED = word_set("season round week chapter stage phase level grade episode article section")
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}
_PLURAL = {singular: plural for plural, singular in _SINGULAR.items()}


def statements(asked: Asked, frame: Frame, fake: FakeAnswer) -> list[Tokens]:
    """The wordings of one statement, for a language model to choose from."""
    if frame.role is Role.ACTION:
        return [_action(frame, fake)]
    if _wants_a_cleft(asked, frame, fake):
        return [_cleft(asked, frame, fake)]
    frame = _with_agreeing_be(frame)
    if frame.left and frame.left[-1].tag in ("AT0", "DPS", "POS", "ORD") and not asked.preposition:  # `the first what`
        fake = replace(fake, text=re.sub(r"^(?:the|an?) ", "", fake.text))
    return [frame.left + phrase + _agreeing(asked, frame, fake) for phrase in _phrases(asked, frame, fake)]


def _with_agreeing_be(frame: Frame) -> Frame:
    """A question's `be` often agrees with the answer that it expects: `What are the commonest kind of tree?`"""
    *subject, be = frame.left[len(frame.lead) :] or (Token(""),)
    if not frame.fronted or frame.role is not Role.PREDICATE or be.word not in BE or not subject:
        return frame
    head = list(takewhile(lambda token: token.starts_noun_phrase or token.tag in ("AV0", "POS", "ORD"), subject))
    if not head or head[-1].tag not in ("NN1", "NN2") or any(token.word == "and" for token in subject):
        return frame
    is_plural = singular(head[-1].word) != head[-1].word
    if is_plural != (head[-1].tag == "NN2") or head[-1].word in ("people", "species", "series"):
        return frame
    text = (_PLURAL if is_plural else _SINGULAR).get(be.word, be.text)
    return replace(frame, left=(*frame.left[:-1], replace(be, text=text)))


def _wants_a_cleft(asked: Asked, frame: Frame, fake: FakeAnswer) -> bool:
    if not (frame.fronted and asked.word == "what" and asked.core and _keeps_noun(asked, fake)):
        return False
    return fake.form is not Form.MEASURE and frame.role is not Role.PREDICATE and not _is_named_with_of(asked, fake)


def _is_named_with_of(asked: Asked, fake: FakeAnswer) -> bool:
    return asked.head in _NAMED_WITH_OF and len(asked.noun) == 1 and fake.form is Form.NAME and " " not in fake.text


def _cleft(asked: Asked, frame: Frame, fake: FakeAnswer) -> Tokens:
    """A statement such as `The trade that Ada learnt was law.` It keeps the asked noun, and any answer can follow."""
    clause = detached(frame.left[len(frame.lead) :]) + frame.right
    link = own_tokens("in which" if frame.role is Role.ADVERBIAL else "that")
    if asked.preposition:
        link = detached(asked.preposition) + own_tokens("which")
    noun = detached(asked.noun[: -1 if asked.noun[-1].text == "," else None])
    verb = next((token for token in clause if is_finite(token)), Token(""))
    is_past = verb.tag in ("VVD", "VBD", "VDD", "VHD", "VVN") or verb.word in ("could", "would")
    be = "was" if is_past else "is"
    be = _PLURAL[be] if asked.core[-1].tag == "NN2" else be
    comma = own_tokens(",") if sum(token.text == "," for token in clause) == 1 and "and" not in render(clause) else ()
    answer = own_tokens(f"to {fake.text}" if fake.form is Form.VERB else fake.text)
    return frame.lead + own_tokens("the") + noun + link + clause + comma + own_tokens(be) + answer


def _action(frame: Frame, fake: FakeAnswer) -> Tokens:
    if fake.form is not Form.VERB:
        return frame.left + _nominal(fake) + frame.right
    do = frame.left[-1]
    tag = {"did": "VVD", "does": "VVZ", "done": "VVN", "doing": "VVG"}.get(do.word, "VVB")
    return frame.left[:-1] + _verb(fake, tag) + frame.right


def _agreeing(asked: Asked, frame: Frame, fake: FakeAnswer) -> Tokens:
    """The words after the gap, with the verb in the fake answer's number: `Who rules?` can have several answers."""
    if frame.role is not Role.SUBJECT or asked.core or asked.word not in ("who", "what"):
        return frame.right
    at = next((at for at, token in enumerate(frame.right) if not token.is_adverb), 0)
    verb = frame.right[at]
    if fake.plural or fake.form is Form.ADJECTIVE:
        infinitive = lemmas(verb.word).get("VERB", (verb.text,))[0]
        text = _PLURAL.get(verb.word, infinitive if verb.word.endswith("s") else verb.text)
    else:
        text = _SINGULAR.get(verb.word, conjugate(verb.word, "VVZ") if verb.tag == "VVB" else verb.text)
    tag = verb.tag if text == verb.text or not verb.tag.startswith("VV") else "VVB" if verb.tag == "VVZ" else "VVZ"
    return (*frame.right[:at], replace(verb, text=text, tag=tag), *frame.right[at + 1 :])


def _verb(fake: FakeAnswer, tag: str) -> Tokens:
    verb, _, rest = fake.text.partition(" ")
    return own_tokens(f"{conjugate(verb, tag)} {rest}")


def _nominal(fake: FakeAnswer) -> Tokens:
    """The answer as a noun phrase."""
    if fake.form is Form.VERB:
        return _verb(fake, "VVG")
    return own_tokens(f"something {fake.text}" if fake.form is Form.ADJECTIVE else fake.text)


def _phrases(asked: Asked, frame: Frame, fake: FakeAnswer) -> list[Tokens]:
    if fake.form is Form.ADJECTIVE and not asked.noun and frame.left and all_lemmas(frame.left[-1].word) & _LINKING:
        return [own_tokens(fake.text)]
    if asked.preposition:
        preposition = detached(asked.preposition)
        if fake.preposition and preposition[-1].word in ("in", "on", "at", "during") and not _keeps_noun(asked, fake):
            preposition = preposition[:-1] + own_tokens(fake.preposition)
        return [preposition + phrase for phrase in _noun_phrases(asked, fake)]
    if frame.role is Role.ADVERBIAL:
        return _adverbials(asked, frame, fake)
    if frame.role is Role.PREDICATE and asked.word == "what" and fake.form is not Form.MEASURE:
        if fake.form is Form.ADJECTIVE and asked.head in KINDS:
            return [own_tokens(with_article(fake.text)) + detached(asked.noun)]
        asked = replace(asked, noun=())
    if frame.role is Role.PREDICATE and not asked.noun:
        if fake.form is Form.VERB:
            return [own_tokens(f"to {fake.text}")]
        if fake.form is Form.ADJECTIVE:
            return [own_tokens(fake.text)]
        if fake.form is Form.MEASURE and asked.word in ("how old", "how tall", "how high", "how wide", "how deep"):
            return [own_tokens(f"{fake.text} {asked.word[4:]}")]
    return _noun_phrases(asked, fake)


def _adverbials(asked: Asked, frame: Frame, fake: FakeAnswer) -> list[Tokens]:
    if fake.form is Form.ADVERB:
        return [own_tokens(fake.text)]
    if asked.word == "why":
        return [
            own_tokens(f"in order to {fake.text}")
            if fake.form is Form.VERB
            else own_tokens("because of") + _nominal(fake)
        ]
    if asked.word == "how":
        return [own_tokens("by" if fake.form is Form.VERB else "through") + _nominal(fake)]
    if asked.word == "how long":
        return [own_tokens("for") + _nominal(fake)]
    moves = asked.word == "where" and all_lemmas(frame.left[-1].word) & _MOTION
    # `Where in Paris` keeps its `in Paris`.
    phrases = [_nominal(fake) + asked.noun] if asked.word != "what" else _noun_phrases(asked, fake)
    return [own_tokens("to" if moves else fake.preposition or "in") + phrase for phrase in phrases]


def _keeps_noun(asked: Asked, fake: FakeAnswer) -> bool:
    return bool(asked.noun) and not (asked.head in TIME_NOUNS and fake.form is Form.DATE)


def _noun_phrases(asked: Asked, fake: FakeAnswer) -> list[Tokens]:
    answer, noun = _nominal(fake), detached(asked.noun)
    if asked.word == "whose":
        return [(*answer, Token("'" if fake.text.endswith("s") else "'s", glued=True), *noun)]
    if not _keeps_noun(asked, fake):
        return [own_tokens("the year") + answer if asked.head == "year" and fake.text.isdigit() else answer]
    if asked.word == "how many" and fake.text.endswith("%") and noun[0].word != "of":
        return [answer + own_tokens("of") + noun]
    if asked.word == "how many" or (noun[0].word == "of" and asked.word != "what"):
        return [answer + noun]
    if asked.word == "how much":
        return [
            answer + noun[1:]
            if noun[0].word == "money"
            else answer + own_tokens("of" * (noun[0].word != "more")) + noun
        ]
    if noun[0].word == "of":
        return [answer + own_tokens(", one") + noun + own_tokens(",")]
    core, rest = noun[: len(asked.core)], noun[len(asked.core) :]
    if asked.head in _LABELLED and fake.form is Form.MEASURE:
        return [core + answer + rest]
    if asked.head == "age" and fake.form is Form.MEASURE:
        return [own_tokens("the") + core + own_tokens("of") + answer[:1] + rest]
    if fake.form is Form.MEASURE:
        article = () if core and core[-1].tag == "NN2" else own_tokens("a")
        return [answer + rest if asked.head in _SHARES else article + core + own_tokens("of") + answer + rest]
    if fake.form is Form.ADJECTIVE:
        kind_of = asked.head in KINDS and len(rest) > 1
        plain = tuple(token for token in noun if token.word != "other")
        return [own_tokens(f"the {fake.text}") + plain, *([own_tokens(fake.text) + rest[1:]] if kind_of else [])]
    if _is_named_with_of(asked, fake):
        return [own_tokens("the") + core + own_tokens("of") + answer]
    is_one_name = fake.form is Form.NAME and core[-1].tag != "NN2" and not fake.text.startswith("the ")
    return [own_tokens("the") + core + answer] if is_one_name and len(noun) == 1 else [answer]
