"""Where in a clause the answer belongs."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from textattack_probe.distractors.question import RELATIVES, SUBORDINATORS, Asked, is_finite
from textattack_probe.distractors.tokens import AUXILIARIES, CHAINING, Token, Tokens, detached, token_at
from textattack_probe.language.morphology import all_lemmas
from textattack_probe.language.profiles import word_set

# Verbs whose passive, or whose object, is followed directly by the answer: `is called X`, `named the ship X`.
_NAMING = word_set(
    "call name nickname consider term title entitle dub label rename deem elect appoint declare make cost"
)
_GIVING = word_set("give offer award send show teach pay grant take win earn tell ask deny")
_REPORTING = word_set("say state claim believe think feel suggest fear notice argue find show hope note report reveal")
_PARTICLES = word_set("up out off down back away")
_TIME_WORDS = word_set("before after since until during")


class Role(Enum):
    """What the answer is in the statement."""

    SUBJECT = auto()
    OBJECT = auto()
    PREDICATE = auto()  # after a form of `be`
    ADVERBIAL = auto()
    ACTION = auto()  # in place of the verb `do`


@dataclass(frozen=True, slots=True)
class Frame:
    """A statement with a gap between `left` and `right`."""

    left: Tokens
    role: Role
    right: Tokens
    lead: Tokens = ()  # a leading clause, with which `left` starts
    fronted: bool = False  # whether the question began with what it asks for


def clause_end(words: Tokens, start: int, *, finite_ends: bool = False) -> int:
    """Where a subordinate or relative clause begins."""
    for at in range(start, len(words)):
        token = words[at]
        is_determiner = token.tag == "DT0" and token_at(words, at + 1).is_noun
        relative = token.word in RELATIVES and at + 1 < len(words) and not is_determiner
        has_finite_verb = any(one.tag in ("VVD", "VVZ") or one.word in AUXILIARIES for one in words[at:])
        timed = token.word in _TIME_WORDS | {"as"} and has_finite_verb
        if relative and words[at - 1].is_preposition:
            return at - 1
        if relative or timed or token.word in SUBORDINATORS or (finite_ends and token.word in AUXILIARIES):
            return at
    return len(words)


def stranded_preposition(words: Tokens, start: int, end: int) -> int | None:
    """A preposition whose object is the answer."""
    for at in range(start, end):
        token, following = words[at], words[at + 1] if at + 1 < end else None
        if token.word in _PARTICLES or not (token.is_preposition or token.tag == "AVP" or token.word in ("as", "like")):
            continue
        if following is None or following.text == ",":
            return at
        compound = (token.word, following.word) in _COMPOUNDS or following.tag == "PRF"
        compound |= following.word == "as" and (at + 2 == end or words[at + 2].is_preposition)  # `referred to as`
        if (following.is_preposition or following.word in ("according", "as", "instead")) and not compound:
            return at
    return None


_COMPOUNDS = {("along", "with"), *((first, "to") for first in ("on", "prior", "according", "due", "next", "as"))}


def with_gap(asked: Asked, subject: Tokens, predicate: Tokens, *, certain: bool = True) -> Iterator[Frame]:
    """The clause's frames. `predicate` starts with its verb. Unless that is `certain`, a gap has to be evident."""

    def gap(at: int, role: Role) -> Frame:
        return Frame(detached(subject) + predicate[:at], role, predicate[at:])

    end = clause_end(predicate, 1)
    # A reported clause holds the gap: `What did he say that she wrote?`
    if end == 1 and len(predicate) > 2 and predicate[1].word == "that":
        end = clause_end(predicate, 2)
    stranded = stranded_preposition(predicate, 1, end)
    if stranded is not None and asked.preposition and predicate[stranded].word == asked.preposition[-1].word:
        # `To whom did she write to?`
        yield Frame(detached(subject) + predicate[:stranded], Role.ADVERBIAL, predicate[stranded + 1 :])
    elif stranded is not None and not asked.preposition and asked.word not in ("why", "how", "when"):
        yield gap(stranded + 1, Role.OBJECT)
    elif asked.is_adverbial or (asked.head in TIME_NOUNS and asked.word == "what") or asked.word == "how long":
        takes_object = asked.word == "how long" and all_lemmas(predicate[0].word) & {"take", "last", "spend"}
        if takes_object:
            yield gap(2 if token_at(predicate, 1).tag == "PNP" else 1, Role.OBJECT)
            return
        binds = asked.preposition and asked.preposition[-1].word in ("to", "with", "from", "of", "into", "as")
        if binds and end > 1 and predicate[1].is_preposition:
            yield gap(1, Role.ADVERBIAL)
        yield gap(end, Role.ADVERBIAL)
        if end < len(predicate) and predicate[end].word in RELATIVES:
            yield gap(len(predicate), Role.ADVERBIAL)
    elif certain and all_lemmas(predicate[0].word) & _REPORTING and is_finite(token_at(predicate, 1)):
        yield gap(1, Role.OBJECT)  # `Who did she say | was there?`
    elif gaps := _object_gaps(predicate[:end], certain):
        yield from (gap(at, role) for at, role in gaps)
    elif certain:
        yield gap(end if asked.word == "what" else 1, Role.OBJECT)


TIME_NOUNS = word_set("year years date day month century decade time period era season age")


def _object_gaps(words: Tokens, certain: bool) -> list[tuple[int, Role]]:
    """The gaps after the verbs that lack an object, each with the answer's role there."""
    gaps = []
    for at, verb in enumerate(words):
        if at and not _is_a_further_verb(words[at - 1], verb):
            continue
        after = at + 2 if token_at(words, at + 1).word in _PARTICLES else at + 1
        following = token_at(words, after)
        forms = all_lemmas(verb.word)
        passive = words[at - 1].word in ("be", "been") if at else not certain
        if verb.tag == "VVN" and passive and not forms & (_NAMING | _GIVING - {"take", "send"}):
            continue  # A passive has no object.
        takes_preposition = following.word in ("to", "for", "by", "after") and not forms & {"call", "consider"}
        if takes_preposition and not certain and not at:
            continue
        if following.starts_noun_phrase:
            if forms & (_NAMING | _GIVING) and not any(map(is_finite, words[after:])):
                ends = (n for n in range(after + 1, len(words)) if words[n].tag in ("PRP", "TO0"))
                gaps.append((next(ends, len(words)), Role.OBJECT))
        elif not following.is_verb and not (following.word == "to" and forms & CHAINING):
            role = Role.ACTION if "do" in forms else Role.PREDICATE if "be" in forms else Role.OBJECT
            gaps.append((after, role))
    return gaps


def _is_a_further_verb(previous: Token, token: Token) -> bool:
    continues_chain = previous.word == "to" or previous.is_verb or previous.is_adverb
    return token.is_verb and (continues_chain or token.word in AUXILIARIES or token.tag in ("VVD", "VVZ", "VVG"))
