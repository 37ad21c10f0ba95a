"""The rules that put a question's words in a statement's order, with a gap for the answer."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from textattack_probe.distractors.gaps import Frame, Role, clause_end, stranded_preposition, with_gap
from textattack_probe.distractors.question import RELATIVES, SUBORDINATORS, Asked, Question
from textattack_probe.distractors.tokens import (
    AUXILIARIES,
    BE,
    DO,
    MODALS,
    Token,
    Tokens,
    detached,
    own_tokens,
    token_at,
)
from textattack_probe.language.morphology import conjugate, inflect, lemmas
from textattack_probe.language.profiles import word_set

_MOST_READINGS = 3
_HAPPENING = word_set("occur happen begin")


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
        lead += own_tokens(",")
    found = list(_main_clause(asked, question.after))[:_MOST_READINGS]
    return [replace(frame, left=lead + frame.left, lead=lead, fronted=True) for frame in found]


def declarative(question: Tokens, predicate: Token) -> Tokens:
    """A yes-or-no question in a statement's order. After `be`, the predicate starts no later than `predicate`."""
    if question[0].word not in BE:
        found = next(_main_clause(Asked("why"), question), None)
        return found.left + found.right if found else ()
    words = question[1:]
    starts = (at for at in range(1, len(words)) if words[at] is predicate or words[at].tag == "VVN")
    at = next(starts)
    while at > 1 and (words[at - 1].is_adverb or words[at - 1].tag == "AT0"):
        at -= 1
    return detached(words[:at]) + question[:1] + words[at:]


def _main_clause(asked: Asked, words: Tokens) -> Iterator[Frame]:
    auxiliary, rest = words[:1], words[1:]
    if rest and rest[0].word == "n't":
        auxiliary, rest = words[:2], words[2:]
    if words[0].word not in AUXILIARIES or not rest or (not asked.is_adverbial and _lacks_subject(words[0], rest)):
        # An auxiliary with a subject after it shows that the asking phrase was cut short.
        inverted = any(a.word in MODALS | DO and b.tag in ("AT0", "NP0", "PNP") for a, b in pairwise(words[1:6]))
        has_verb = any(token.is_verb or token.tag == "NN2" or token.word.endswith("ed") for token in words[:3])
        if has_verb and not (asked.is_adverbial or inverted):
            yield Frame((), Role.SUBJECT, detached(words))
        return
    if words[0].word in BE and asked.is_adverbial and len(rest) > 1 and rest[-1].word in _HAPPENING:
        yield from _main_clause(asked, (replace(words[0], text="did"), *rest))  # `When was the war begin?`
        return
    if words[0].word in BE:
        yield from _with_be(asked, auxiliary, rest)
        return
    verb_places = _verb_places(rest, participle=words[0].word not in DO | MODALS)
    if words[0].word in DO and not any(rest[at].is_verb for at in verb_places):
        verb_places = [at for at in _loose_verb_places(rest) if not verb_places or at < verb_places[0]] or verb_places
    if not verb_places and words[0].word not in MODALS and not asked.is_adverbial:
        yield Frame((), Role.SUBJECT, detached(words))  # `What has the most moons?`, `Who did the voice?`
    for at in verb_places:
        start = _adverbs_before(rest, at)
        if words[0].word in DO and len(auxiliary) == 1 and not any(t.word == "not" for t in rest[start:at]):
            predicate = (_conjugated(rest[at], words[0]), *_joined(rest[at + 1 :], words[0]))
            yield from with_gap(asked, rest[:at], predicate)
        else:
            predicate = (replace(rest[at], tag="VVI"), *rest[at + 1 :])
            yield from with_gap(asked, rest[:start] + auxiliary + rest[start:at], predicate)


def _lacks_subject(auxiliary: Token, rest: Tokens) -> bool:
    """Whether the asking phrase is itself the subject: `What was | built in 1900`, `Who is | responsible for it`."""
    if rest[0].word == "there":
        return False
    words = rest[next((at for at, token in enumerate(rest) if not token.is_adverb), 0) :]
    first, second = words[0], token_at(words, 1)
    if auxiliary.word not in BE:
        return first.is_verb and first.tag != "VVG" and not (auxiliary.word in DO and words == rest)
    if first.is_verb:
        return not (second.is_noun and first.tag == "VVG" and any(t.tag == "VVN" for t in words))
    is_lone_adjective = first.tag.startswith("AJ") and not (second.starts_noun_phrase or second.word == "and")
    return first.is_preposition or is_lone_adjective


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
        ends_subject = _ends_noun_phrase(previous) or previous.tag in ("EX0", "VVG") or previous.text in ')"”,'
        if ends_subject and not token.is_name and _has_form(token, participle):
            possible.append(at)
    reporting = [at for at in possible if token_at(words, at + 1).word in AUXILIARIES]
    return [at for at in possible if words[at].is_verb][:1] or reporting or possible


def _loose_verb_places(words: Tokens) -> list[int]:
    """A verb that the question's writer inflected or capitalised: `did it opened`, `does the plan Cover`."""
    verbs = [at for at in range(1, len(words)) if "VERB" in lemmas(words[at].word) and words[at - 1].is_noun]
    return [at for at in verbs if words[at].tag.startswith("VV") or (words[at].is_name and at == len(words) - 1)][:1]


def _has_form(token: Token, participle: bool) -> bool:
    known = lemmas(token.word)
    if not participle:
        return token.word in (*known.get("VERB", ()), "be") or (not known and token.tag in ("VVI", "VVB"))
    regular = token.word.endswith("ed") and not token.word.endswith("eed")
    is_tagged = token.tag in ("VVN", "VBN", "VDN", "VHN")
    return is_tagged or regular or (token.is_verb and inflect(token.word, "VVN") == token.word)


def _conjugated(verb: Token, do: Token) -> Token:
    tag = {"did": "VVD", "does": "VVZ"}.get(do.word, "VVB")
    forms = lemmas(verb.word).get("VERB", (verb.word,))
    infinitive = verb.word if verb.word in forms else forms[0]
    return replace(verb, text=conjugate(infinitive, tag), tag=tag)


def _joined(words: Tokens, do: Token) -> Tokens:
    """The words after a verb, with a second verb conjugated too, as in `did Ada write and publish`."""
    if len(words) > 1 and words[0].word in ("and", "or") and _has_form(words[1], participle=False):
        return (words[0], _conjugated(words[1], do), *words[2:])
    return words


def _with_be(asked: Asked, be: Tokens, words: Tokens) -> Iterator[Frame]:
    if words[0].word == "there":
        end = () if asked.is_adverbial else words[1:]
        yield Frame(words[:1] + be + words[1 : len(words) - len(end)], _role(asked, Role.OBJECT), end)
        return
    clause = clause_end(words, 1, finite_ends=True)
    if named := [at for at in range(1, len(words)) if _ends_in_a_name(words, at)]:
        yield Frame(words[: named[0]] + be + words[named[0] : named[0] + 1], Role.OBJECT, words[named[0] + 1 :])
        return
    for at in range(1, clause):
        token, following = words[at], token_at(words, at + 1)
        start = _adverbs_before(words, at)
        verb = _has_form(token, participle=True) or token.tag == "VVG"
        attributive = following.is_noun and not following.is_name
        if token.is_name or not verb or attributive or not _ends_noun_phrase(words[start - 1]):
            continue
        if _only_describes(words, at, clause):
            continue
        predicate = (replace(token, tag="VVG" if token.tag == "VVG" else "VVN"), *words[at + 1 :])
        # Without a gap the participle only describes the subject: `What is the name given to the river?`
        if found := list(with_gap(asked, words[:start] + be + words[start:at], predicate, certain=False)):
            yield from found
            return
        if asked.word == "what" and asked.noun and (words[0].is_name or at + 1 == len(words)):
            # The question dropped its preposition: `What city was Ada born?`
            yield Frame(words[:start] + be + words[start:clause] + own_tokens("in"), Role.OBJECT, words[clause:])
            return
    yield from _copula(asked, be, words, clause)


def _ends_in_a_name(words: Tokens, at: int) -> bool:
    """Whether `called` or `named` at this place takes the answer: `is the town that Ada built | called`."""
    last = at + 1 == len(words) or words[at + 1].word in RELATIVES
    return words[at].word in ("called", "named") and last and any(token.word in RELATIVES for token in words)


def _only_describes(words: Tokens, at: int, clause: int) -> bool:
    """Whether a participle is part of the subject: `the share of people | living in`, `dogs | used by us allowed`"""
    following = words[at + 1 : clause]
    if not following or not following[0].is_preposition or stranded_preposition(words, at, clause) is not None:
        return False
    if words[at].tag == "VVG":
        return words[0].word == "the" and any(token.word == "of" for token in words[:at])
    return following[0].word == "by" and any(_ends_noun_phrase(a) and b.tag == "VVN" for a, b in pairwise(following))


def _ends_noun_phrase(token: Token) -> bool:
    return token.is_noun or token.tag in ("PNP", "PNI", "CRD", "DT0") or token.text in ')"”'


def _copula(asked: Asked, be: Tokens, words: Tokens, clause: int) -> Iterator[Frame]:
    stranded = stranded_preposition(words, 0, clause)
    splits = [at for at in range(1, clause) if _ends_noun_phrase(words[at - 1]) and _starts_predicate(words, at)]
    splits = [1] if words[0].tag == "PNP" else splits
    if asked.is_adverbial and clause < len(words) and words[clause].word in AUXILIARIES:
        yield Frame(words + be, Role.ADVERBIAL, ())  # `Where was the only place flags were allowed?`
    elif stranded is not None or asked.is_adverbial or asked.word not in _NOMINAL:
        gap = clause if stranded is None else stranded + 1
        at = next((at for at in splits if at < gap), clause if stranded is None else stranded)
        if stranded is not None or at < gap or asked.word not in ("why", "how"):
            role = Role.OBJECT if stranded is not None else _role(asked, Role.PREDICATE)
            yield Frame(words[:at] + be + words[at:gap], role, words[gap:])
    elif asked.word == "how many" and any(token.word in _DIMENSIONS for token in asked.noun):
        yield Frame(words + be, Role.PREDICATE, ())  # `How many feet high is the hill?`
    elif splits and words[0].is_name and asked.word == "how many":  # `How many years was Ada a judge?`
        yield Frame(words[: splits[0]] + be + words[splits[0] :] + own_tokens("for"), Role.OBJECT, ())
    elif asked.noun and not (asked.head in _ATTRIBUTES and words[0].is_name):
        yield Frame((), Role.SUBJECT, be + words)
    else:
        # A trailing clause stays last: `The king was X when the war began.`
        end = next((at for at, token in enumerate(words) if at and token.word in ("when", "if", "while")), len(words))
        yield Frame(words[:end] + be, Role.PREDICATE, words[end:])


_NOMINAL = ("what", "who", "whose", "how many", "how much")
_DIMENSIONS = word_set("long high tall wide deep old away above below")
_ATTRIBUTES = word_set("nationality color colour age religion type kind")


def _starts_predicate(words: Tokens, at: int) -> bool:
    """Whether the predicate of `be` starts at this place: `is Paris | the capital of`, `is Paris | famous for`."""
    token, following = words[at], token_at(words, at + 1)
    adjective = token.tag.startswith("AJ") and not following.starts_noun_phrase
    graded = token.tag in ("AV0", "DT0", "XX0") and following.tag.startswith(("AJ", "AV0", "AT0"))
    idiom = token.word in ("part", "home", "born", "under") or (token.word, following.word) == ("in", "charge")
    # `was Ada Byron | president of`
    office = all(one.is_name or one.word == "and" for one in words[:at]) and not token.is_name
    office = office and token.tag.startswith(("NN", "AJ")) and any(t.word == "of" for t in words[at + 1 : at + 3])
    return token.tag == "AT0" or idiom or adjective or graded or office


def _role(asked: Asked, otherwise: Role) -> Role:
    return Role.ADVERBIAL if asked.is_adverbial else otherwise
