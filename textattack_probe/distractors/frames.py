"""The rules that put a question's words in a statement's order, with a gap for the answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from textattack_probe.distractors.question import RELATIVES, SUBORDINATORS, Asked, Question, is_finite
from textattack_probe.distractors.tokens import AUXILIARIES, BE, DO, MODALS, Token, Tokens, detached, ours
from textattack_probe.language.morphology import all_lemmas, conjugate, inflect, lemmas
from textattack_probe.language.profiles import word_set

# Verbs whose passive, or whose object, is followed directly by the answer: `is called X`, `named the ship X`.
_NAMING = word_set(
    "call name nickname consider term title entitle dub label rename deem elect appoint declare make cost"
)
_GIVING = word_set("give offer award send show teach pay grant take win earn tell ask")
_PARTICLES = word_set("up out off down back away")
_TIME_WORDS = word_set("before after since until during")
_MOST_READINGS = 3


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


def frames(question: Question) -> list[Frame]:
    """The ways to read a question as a statement. Several mean that the rules leave the choice to a language model."""
    asked = question.asked
    if not question.fronted:
        after_be = question.before and question.before[-1].word in BE
        role = Role.ADVERBIAL if asked.is_adverbial else Role.PREDICATE if after_be else Role.OBJECT
        if question.before and question.before[-1].word == "do" and not asked.noun and not asked.is_adverbial:
            role = Role.ACTION
        return [Frame(question.before, role, question.after)]
    lead = question.before
    if lead and lead[-1].text != ",":
        lead += ours(",")
    return [replace(frame, left=lead + frame.left) for frame in _main_clause(asked, question.after)][:_MOST_READINGS]


def _main_clause(asked: Asked, words: Tokens) -> Iterator[Frame]:
    auxiliary, rest = words[:1], words[1:]
    if rest and rest[0].word == "n't":
        auxiliary, rest = words[:2], words[2:]
    if words[0].word not in AUXILIARIES or not rest or (not asked.is_adverbial and _lacks_subject(words[0], rest)):
        # An auxiliary with a subject after it shows that the asking phrase was cut short.
        inverted = any(a.word in MODALS | DO and b.tag in ("AT0", "NP0", "PNP") for a, b in pairwise(words[1:6]))
        if not (asked.is_adverbial or inverted) and any(token.is_verb or token.tag == "NN2" for token in words[:3]):
            yield Frame((), Role.SUBJECT, detached(words))
        return
    if words[0].word in BE:
        yield from _with_be(asked, auxiliary, rest)
        return
    readings = _verb_places(rest, participle=words[0].word not in DO | MODALS)
    if not readings and words[0].word not in MODALS | DO and not asked.is_adverbial:
        yield Frame((), Role.SUBJECT, detached(words))  # `What has the most moons?`
    for at in readings:
        start = _adverbs_before(rest, at)
        subject, predicate = rest[:start], rest[start:]
        if words[0].word in DO and len(auxiliary) == 1 and not any(t.word == "not" for t in rest[start:at]):
            yield from _with_gap(
                asked, subject + rest[start:at], (_conjugated(rest[at], words[0]), *_joined(rest[at + 1 :], words[0]))
            )
        else:
            yield from _with_gap(
                asked, subject + auxiliary + predicate[: at - start], (replace(rest[at], tag="VVI"), *rest[at + 1 :])
            )


def _lacks_subject(auxiliary: Token, rest: Tokens) -> bool:
    """Whether the asking phrase is itself the subject: `What was | built in 1900`, `Who is | responsible for it`."""
    words = rest[next((at for at, token in enumerate(rest) if not token.is_adverb), 0) :]
    first, second = words[0], words[1] if len(words) > 1 else Token(".", "PUN")
    if auxiliary.word not in BE:
        return first.is_verb and first.tag != "VVG" and not (auxiliary.word in DO and words == rest)
    if first.is_verb:
        return not (second.is_noun and first.tag == "VVG" and any(t.tag == "VVN" for t in words))
    return first.is_preposition or (
        first.tag.startswith("AJ") and not (second.starts_noun_phrase or second.word == "and")
    )


def _adverbs_before(words: Tokens, at: int) -> int:
    while at > 1 and words[at - 1].is_adverb:
        at -= 1
    return at


def _verb_places(words: Tokens, *, participle: bool) -> list[int]:
    """Where the subject could end and the verb start. The tagger's choice, or else any word that can be that verb."""
    possible: list[int] = []
    in_relative = False
    for at in range(1, len(words)):
        token, previous = words[at], words[_adverbs_before(words, at) - 1]
        if possible and (token.word in SUBORDINATORS | RELATIVES or token.word in AUXILIARIES - {"have", "do"}):
            break
        if in_relative or token.word in RELATIVES:
            in_relative = not (in_relative and token.is_verb)
            continue
        ends_subject = (
            previous.is_noun or previous.tag in ("PNP", "PNI", "CRD", "DT0", "EX0", "VVG") or previous.text in ')"”,'
        )
        if ends_subject and not token.is_name and _has_form(token, participle):
            possible.append(at)
    return [at for at in possible if words[at].is_verb][:1] or possible


def _has_form(token: Token, participle: bool) -> bool:
    known = lemmas(token.word)
    if not participle:
        return token.word in (*known.get("VERB", ()), "be") or (not known and token.tag in ("VVI", "VVB"))
    regular = token.word.endswith("ed") and not token.word.endswith("eed")
    return (
        token.tag in ("VVN", "VBN", "VDN", "VHN")
        or regular
        or (token.is_verb and inflect(token.word, "VVN") == token.word)
    )


def _conjugated(verb: Token, do: Token) -> Token:
    tag = {"did": "VVD", "does": "VVZ"}.get(do.word, "VVB")
    return replace(verb, text=conjugate(verb.word, tag), tag=tag)


def _joined(words: Tokens, do: Token) -> Tokens:
    """`did Ada write and publish` has a second verb to conjugate."""
    if len(words) > 1 and words[0].word in ("and", "or") and _has_form(words[1], participle=False):
        return (words[0], _conjugated(words[1], do), *words[2:])
    return words


def _with_be(asked: Asked, be: Tokens, words: Tokens) -> Iterator[Frame]:
    if words[0].word == "there":
        end = () if asked.is_adverbial else words[1:]
        yield Frame(words[:1] + be + words[1 : len(words) - len(end)], _role(asked, Role.OBJECT), end)
        return
    clause = _clause_end(words, 1, finite_ends=True)
    for at in range(1, clause):
        token = words[at]
        start = _adverbs_before(words, at)
        verb = _has_form(token, participle=True) or token.tag == "VVG"
        attributive = at + 1 < len(words) and words[at + 1].is_noun and not words[at + 1].is_name
        if token.is_name or not verb or attributive or not _ends_noun_phrase(words[start - 1]):
            continue
        predicate = (replace(token, tag="VVG" if token.tag == "VVG" else "VVN"), *words[at + 1 :])
        # Without a gap the participle only describes the subject: `What is the name given to the river?`
        if found := list(_with_gap(asked, words[:start] + be + words[start:at], predicate, certain=False)):
            yield from found
            return
    yield from _copula(asked, be, words, clause)


def _ends_noun_phrase(token: Token) -> bool:
    return token.is_noun or token.tag in ("PNP", "PNI", "CRD", "DT0") or token.text in ')"”'


def _copula(asked: Asked, be: Tokens, words: Tokens, clause: int) -> Iterator[Frame]:
    stranded = _stranded(words, 0, clause)
    splits = [at for at in range(1, clause) if _ends_noun_phrase(words[at - 1]) and _starts_predicate(words, at)]
    if stranded is not None or asked.is_adverbial or asked.word not in ("what", "who", "whose", "how many", "how much"):
        gap = clause if stranded is None else stranded + 1
        at = next((at for at in splits if at < gap), gap - (stranded is not None))
        if stranded is not None or at < gap or asked.word not in ("why", "how"):
            role = Role.OBJECT if stranded is not None else _role(asked, Role.PREDICATE)
            yield Frame(words[:at] + be + words[at:gap], role, words[gap:])
    elif asked.word == "how many" and any(token.word in _DIMENSIONS for token in asked.noun):
        yield Frame(words + be, Role.PREDICATE, ())  # `How many feet high is the hill?`
    elif splits and words[0].is_name and asked.word == "how many":  # `How many years was Ada a judge?`
        yield Frame(words[: splits[0]] + be + words[splits[0] :] + ours("for"), Role.OBJECT, ())
    elif asked.noun and not (asked.head in _ATTRIBUTES and words[0].is_name):
        yield Frame((), Role.SUBJECT, be + words)
    else:
        # A trailing clause stays last: `The king was X when the war began.`
        end = next((at for at, token in enumerate(words) if at and token.word in ("when", "if", "while")), len(words))
        yield Frame(words[:end] + be, Role.PREDICATE, words[end:])


_DIMENSIONS = word_set("long high tall wide deep old away above below")
_ATTRIBUTES = word_set("nationality color colour age religion type kind")


def _starts_predicate(words: Tokens, at: int) -> bool:
    """`is Paris | the capital of`, `is Paris | famous for`"""
    token, following = words[at], words[at + 1] if at + 1 < len(words) else Token(".", "PUN")
    adjective = token.tag.startswith("AJ") and not following.starts_noun_phrase
    graded = token.tag in ("AV0", "DT0", "XX0") and following.tag.startswith(("AJ", "AV0", "AT0"))
    idiom = token.word in ("part", "home", "born", "under") or (token.word, following.word) == ("in", "charge")
    # `was Ada Byron | president of`
    office = all(one.is_name or one.word == "and" for one in words[:at]) and not token.is_name
    office = office and token.tag.startswith(("NN", "AJ")) and any(t.word == "of" for t in words[at + 1 : at + 3])
    return token.tag == "AT0" or idiom or adjective or graded or office


def _role(asked: Asked, otherwise: Role) -> Role:
    return Role.ADVERBIAL if asked.is_adverbial else otherwise


def _clause_end(words: Tokens, start: int, *, finite_ends: bool = False) -> int:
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


def _stranded(words: Tokens, start: int, end: int) -> int | None:
    """A preposition whose object is the answer."""
    for at in range(start, end):
        token, following = words[at], words[at + 1] if at + 1 < end else None
        if token.word in _PARTICLES or not (token.is_preposition or token.tag == "AVP" or token.word in ("as", "like")):
            continue
        if following is None or following.text == ",":
            return at
        compound = (token.word, following.word) in _COMPOUNDS or following.tag == "PRF"
        if (following.is_preposition or following.word == "according") and not compound:
            return at
    return None


_COMPOUNDS = {("along", "with"), *((first, "to") for first in ("on", "prior", "according", "due", "next", "as"))}


def _with_gap(asked: Asked, subject: Tokens, predicate: Tokens, *, certain: bool = True) -> Iterator[Frame]:
    """`predicate` starts with its verb. If the verb may only be a participle, a gap has to be evident."""

    def gap(at: int, role: Role) -> Frame:
        return Frame(detached(subject) + predicate[:at], role, predicate[at:])

    end = _clause_end(predicate, 1)
    # A reported clause holds the gap: `What did he say that she wrote?`
    if end == 1 and len(predicate) > 2 and predicate[1].word == "that":
        end = _clause_end(predicate, 2)
    stranded = _stranded(predicate, 1, end)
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
    else:
        for at, role in _object_gaps(predicate[:end], certain):
            yield gap(at, role)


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
        if verb.tag == "VVN" and not at and not certain and not forms & (_NAMING | _GIVING - {"take", "send"}):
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
        elif not following.is_verb and not (following.word == "to" and forms & _CHAINING):
            role = Role.ACTION if "do" in forms else Role.PREDICATE if "be" in forms else Role.OBJECT
            gaps.append((after, role))
    return gaps


_CHAINING = word_set(
    "want try attempt plan hope decide agree refuse fail begin start continue seek intend aim have need choose tend "
    "seem consider say believe think"
)
