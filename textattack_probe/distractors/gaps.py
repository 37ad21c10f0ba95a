"""Where in a clause the answer belongs."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from textattack_probe.distractors.question import RELATIVES, SUBORDINATORS, Asked, is_finite
from textattack_probe.distractors.tokens import AUXILIARIES, CHAINING, Token, Tokens, detached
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
        relative = (
            token.word in RELATIVES and at + 1 < len(words) and not (token.tag == "DT0" and words[at + 1].is_noun)
        )
        timed = token.word in _TIME_WORDS | {"as"} and any(
            t.tag in ("VVD", "VVZ") or t.word in AUXILIARIES for t in words[at:]
        )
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
    """`predicate` starts with its verb. If the verb may only be a participle, a gap has to be evident."""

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
            yield gap(1 + (len(predicate) > 1 and predicate[1].tag == "PNP"), Role.OBJECT)
            return
        if asked.preposition and asked.preposition[-1].word in ("to", "with", "from", "of", "into", "as") and end > 1:
            yield from (gap(1, Role.ADVERBIAL) for _ in range(predicate[1].is_preposition))
        yield gap(end, Role.ADVERBIAL)
        if end < len(predicate) and predicate[end].word in RELATIVES:
            yield gap(len(predicate), Role.ADVERBIAL)
    elif certain and len(predicate) > 1 and all_lemmas(predicate[0].word) & _REPORTING and is_finite(predicate[1]):
        yield gap(1, Role.OBJECT)  # `Who did she say | was there?`
    elif gaps := _object_gaps(predicate[:end], certain):
        yield from (gap(at, role) for at, role in gaps)
    elif certain:
        yield gap(end if asked.word == "what" else 1, Role.OBJECT)


TIME_NOUNS = word_set("year years date day month century decade time period era season age")


def _object_gaps(words: Tokens, certain: bool) -> list[tuple[int, Role]]:
    """After each verb that lacks an object, the last of a chain such as `wanted to buy` first."""
    gaps = []
    for at, verb in enumerate(words):
        if at and not (
            verb.is_verb
            and (
                words[at - 1].word == "to"
                or words[at - 1].is_verb
                or words[at - 1].is_adverb
                or verb.word in AUXILIARIES
                or verb.tag in ("VVD", "VVZ", "VVG")
            )
        ):
            continue
        after = at + 1 + (at + 1 < len(words) and words[at + 1].word in _PARTICLES)
        following = words[after] if after < len(words) else Token(".", "PUN")
        forms = all_lemmas(verb.word)
        passive = words[at - 1].word in ("be", "been") if at else not certain
        if verb.tag == "VVN" and passive and not forms & (_NAMING | _GIVING - {"take", "send"}):
            continue  # A passive has no object.
        if (
            not certain
            and not at
            and following.word in ("to", "for", "by", "after")
            and not forms & {"call", "consider"}
        ):
            continue
        if following.starts_noun_phrase:
            if forms & (_NAMING | _GIVING) and not any(map(is_finite, words[after:])):
                gaps.append(
                    (
                        next((n for n in range(after + 1, len(words)) if words[n].tag in ("PRP", "TO0")), len(words)),
                        Role.OBJECT,
                    )
                )
        elif not following.is_verb and not (following.word == "to" and forms & CHAINING):
            role = Role.ACTION if "do" in forms else Role.PREDICATE if "be" in forms else Role.OBJECT
            gaps.append((after, role))
    return gaps
