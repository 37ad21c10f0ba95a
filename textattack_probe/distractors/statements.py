"""Fills a frame's gap: the fake answer, worded to fit the phrase that asked."""

from dataclasses import replace

from textattack_probe.distractors.fake_answers import FakeAnswer, Form
from textattack_probe.distractors.gaps import TIME_NOUNS, Frame, Role
from textattack_probe.distractors.question import Asked
from textattack_probe.distractors.tokens import Token, Tokens, detached, ours
from textattack_probe.language.morphology import all_lemmas, conjugate, lemmas
from textattack_probe.language.profiles import word_set

_KINDS = word_set("kind kinds type types sort sorts form forms style")
_SHARES = word_set("percent percentage proportion fraction share amount number portion")
_NAMED_WITH_OF = word_set("city town village state province county island kingdom region country nation month")
_MOTION = word_set("go move travel return flee emigrate migrate relocate sail send retreat")
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}
_PLURAL = {singular: plural for plural, singular in _SINGULAR.items()}


def statements(asked: Asked, frame: Frame, fake: FakeAnswer) -> list[Tokens]:
    """The wordings of one statement, for a language model to choose from."""
    if frame.role is Role.ACTION:
        return [_action(frame, fake)]
    return [frame.left + phrase + _agreeing(asked, frame, fake) for phrase in _phrases(asked, frame, fake)]


def _action(frame: Frame, fake: FakeAnswer) -> Tokens:
    if fake.form is not Form.VERB:
        return frame.left + _nominal(fake) + frame.right
    do = frame.left[-1]
    tag = {"did": "VVD", "does": "VVZ", "done": "VVN", "doing": "VVG"}.get(do.word, "VVB")
    return frame.left[:-1] + _verb(fake, tag) + frame.right


def _agreeing(asked: Asked, frame: Frame, fake: FakeAnswer) -> Tokens:
    """`Who were the heirs?` can have one person for an answer, and `Who rules?` several."""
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
    return ours(f"{conjugate(verb, tag)} {rest}")


def _nominal(fake: FakeAnswer) -> Tokens:
    """The answer as a noun phrase."""
    if fake.form is Form.VERB:
        return _verb(fake, "VVG")
    return ours(f"{fake.text} goods" if fake.form is Form.ADJECTIVE else fake.text)


def _phrases(asked: Asked, frame: Frame, fake: FakeAnswer) -> list[Tokens]:
    if asked.preposition:
        preposition = detached(asked.preposition)
        if fake.preposition and preposition[-1].word in ("in", "on", "at") and not _keeps_noun(asked, fake):
            preposition = preposition[:-1] + ours(fake.preposition)
        return [preposition + phrase for phrase in _noun_phrases(asked, fake)]
    if frame.role is Role.ADVERBIAL:
        return _adverbials(asked, frame, fake)
    if frame.role is Role.PREDICATE and not asked.noun:
        if fake.form is Form.VERB:
            return [ours(f"to {fake.text}")]
        if fake.form is Form.ADJECTIVE:
            return [ours(fake.text)]
        if fake.form is Form.MEASURE and asked.word in ("how old", "how tall", "how high", "how wide", "how deep"):
            return [ours(f"{fake.text} {asked.word[4:]}")]
    return _noun_phrases(asked, fake)


def _adverbials(asked: Asked, frame: Frame, fake: FakeAnswer) -> list[Tokens]:
    if fake.form is Form.ADVERB:
        return [ours(fake.text)]
    if asked.word == "why":
        return [ours(f"in order to {fake.text}") if fake.form is Form.VERB else ours("because of") + _nominal(fake)]
    if asked.word == "how":
        return [ours("by" if fake.form is Form.VERB else "through") + _nominal(fake)]
    if asked.word == "how long":
        return [ours("for") + _nominal(fake)]
    moves = asked.word == "where" and all_lemmas(frame.left[-1].word) & _MOTION
    # `Where in Paris` keeps its `in Paris`.
    phrases = [_nominal(fake) + asked.noun] if asked.word != "what" else _noun_phrases(asked, fake)
    return [ours("to" if moves else fake.preposition or "in") + phrase for phrase in phrases]


def _keeps_noun(asked: Asked, fake: FakeAnswer) -> bool:
    return bool(asked.noun) and not (asked.head in TIME_NOUNS and fake.form is Form.DATE)


def _noun_phrases(asked: Asked, fake: FakeAnswer) -> list[Tokens]:
    answer, noun = _nominal(fake), detached(asked.noun)
    if asked.word == "whose":
        return [(*answer, Token("'" if fake.text.endswith("s") else "'s", glued=True), *noun)]
    if not _keeps_noun(asked, fake):
        return [ours("the year") + answer if asked.head == "year" and fake.text.isdigit() else answer]
    if asked.word == "how many" or (noun[0].word == "of" and asked.word != "what"):
        return [answer + noun]
    if asked.word == "how much":
        return [answer + ours("in" if noun[0].word == "money" else "of") + noun]
    if noun[0].word == "of":
        return [answer + ours(", one") + noun + ours(",")]
    core, rest = noun[: len(asked.core)], noun[len(asked.core) :]
    if fake.form is Form.MEASURE:
        article = () if core and core[-1].tag == "NN2" else ours("a")
        return [answer + rest if asked.head in _SHARES else article + core + ours("of") + answer + rest]
    if asked.head in _KINDS and rest and fake.form in (Form.ADJECTIVE, Form.NAME):
        return [ours(f"the {fake.text.removeprefix('the ')}") + noun]
    if fake.form is Form.ADJECTIVE:
        return [ours(f"the {fake.text}") + noun]
    the = ours("the")
    if asked.head in _NAMED_WITH_OF and fake.form in (Form.NAME, Form.DATE) and not rest:
        return [the + core + ours("of") + answer]
    called = [the + noun + ours(link) + answer for link in ("known as", "called")]
    singular_name = fake.form is Form.NAME and core[-1].tag != "NN2" and not fake.text.startswith("the ")
    return [the + core + answer, *called[:1]] if singular_name and not rest else called
