"""Takes a question apart: a leading clause, the phrase that asks, and the rest."""

from dataclasses import dataclass

from textattack_probe.distractors.tokens import AUXILIARIES, DO, Token, Tokens, token_at
from textattack_probe.language.morphology import lemmas
from textattack_probe.language.profiles import word_set
from textattack_probe.text.passages import WH_WORDS

LONGEST_QUESTION = 600  # characters
RELATIVES = word_set("that which who whom whose")
SUBORDINATORS = word_set("when while because if although though where whereas unless")
MEASURES = word_set("many much long old far often tall high wide deep large big fast heavy")


@dataclass(frozen=True, slots=True)
class Asked:
    """The phrase that asks, such as `in | what | year`."""

    word: str  # what, who, whose, when, where, why, how, or `how many` and its like
    noun: Tokens = ()
    preposition: Tokens = ()

    @property
    def head(self) -> str:
        """The noun that says what is wanted: `city` in `what large city of France`."""
        core = self.core
        return core[-1].word if core else ""

    @property
    def core(self) -> Tokens:
        """The noun without what follows it."""
        ends = (at for at, token in enumerate(self.noun) if at and _ends_core(self.noun[at - 1], token))
        return self.noun[: next(ends, len(self.noun))] if self.noun and self.noun[0].word != "of" else ()

    @property
    def kind(self) -> Tokens:
        """The words that name the answer's kind. To change them changes nothing that is asked about."""
        return self.core if self.word == "what" else ()

    @property
    def is_adverbial(self) -> bool:
        return bool(self.preposition) or self.word in ("when", "where", "why", "how", "how often")


@dataclass(frozen=True, slots=True)
class Question:
    """A parsed question. `before` is a leading clause if it is `fronted`, and else all before the asking phrase."""

    before: Tokens
    asked: Asked
    after: Tokens
    fronted: bool


def _ends_core(previous: Token, token: Token) -> bool:
    follows_noun = previous.is_noun and (token.is_verb or token.tag in ("AV0", "AT0"))
    return token.is_preposition or token.word in RELATIVES or token.text in ",(" or follows_noun


def parse_question(tokens: Tokens) -> Question | None:
    """The question's parts, or None for one without a wh-word and for several sentences."""
    places = [at for at, token in enumerate(tokens) if token.word in WH_WORDS and not token.is_name]
    if not places or any(token.text in ".?!" for token in tokens[:-1] if tokens[-1].text not in '"”'):
        return None
    for at in places:
        start = _preposition_start(tokens, at)
        if (start == 0 or tokens[start - 1].text == ",") and (question := _fronted(tokens, start, at)):
            # `When X left, who ...` and `X, who left, did what` only look like questions at their first wh-word.
            relative = tokens[at].word == "which" and not question.asked.noun
            asks = question.asked.word in ("what", "how many", "whose") and not relative
            if at == places[-1] or asks or not start:
                return question
    asking = [at for at in places if _asks_in_place(tokens, at)]
    asking = asking or [at for at in places if tokens[at].word == "which" and not token_at(tokens, at + 1).is_verb]
    at = (asking or places)[-1]
    if not any(token.is_verb and token.tag != "VVG" for token in tokens[1:at]) or _inverts_later(tokens, at):
        # A leading clause without its comma.
        leads = tokens[0].is_preposition or tokens[0].tag in ("CJS", "AVQ", "AV0", "VVG")
        if leads and at and (question := _fronted(tokens, _preposition_start(tokens, at), at)):
            return question
    return _in_place(tokens, at) if asking and at else None


def _asks_in_place(tokens: Tokens, at: int) -> bool:
    """Whether a wh-word asks where it stands, and starts no clause: `was ranked where by the press`."""
    word, previous = tokens[at].word, tokens[at - 1]
    if word in ("what", "how") or previous.is_preposition or at == len(tokens) - 1:
        return True
    follows_verb = previous.is_verb or previous.word == "and"
    return word in ("where", "who") and follows_verb and not any(map(is_finite, tokens[at:]))


def _inverts_later(tokens: Tokens, at: int) -> bool:
    return any(token.word in DO for token in tokens[at + 1 : at + 5]) or tokens[0].word in SUBORDINATORS


def _preposition_start(tokens: Tokens, at: int) -> int:
    start = at
    while start and at - start < 2 and (tokens[start - 1].is_preposition or tokens[start - 1].word in _LEAD_INS):
        start -= 1
    return start


_LEAD_INS = word_set("according approximately about around roughly along due prior because")


def _opening(tokens: Tokens, at: int) -> tuple[str, int]:
    """The wh-word in our spelling, and where it ends."""
    word = {"which": "what", "whom": "who"}.get(tokens[at].word, tokens[at].word)
    following = token_at(tokens, at + 1).word
    if word == "how" and following in MEASURES:
        return f"how {following}", at + 2
    return word, at + 2 if following in ("else", "exactly") else at + 1


def _fronted(tokens: Tokens, start: int, at: int) -> Question | None:
    word, begin = _opening(tokens, at)
    end = _verb_after(tokens, begin) if word in ("what", "whose", "how many", "how much") else begin
    if end is None or end >= len(tokens):
        return None
    if word in ("when", "where", "why") or word.startswith("how ") or word == "how":
        # `Where in Paris did ...`
        if tokens[end].is_preposition and word in ("when", "where"):
            end = next((n for n in range(end, len(tokens)) if tokens[n].word in AUXILIARIES), end)
        if tokens[end].word not in AUXILIARIES and word not in ("how many", "how much"):
            return None
    if word == "what" and end > begin and tokens[begin].word in ("besides", "in", "about"):
        return None
    while end > begin and tokens[end - 1].is_adverb:
        end -= 1
    preposition = tuple(t for t in tokens[start:at] if t.word not in ("approximately", "roughly"))
    if word.startswith("how") and preposition and preposition[-1].word in ("about", "around"):
        preposition = preposition[:-1]
    return Question(tokens[:start], Asked(word, tokens[begin:end], preposition), tokens[end:], fronted=True)


def _verb_after(tokens: Tokens, begin: int) -> int | None:
    """Where the main clause's first verb is, past any verb that only describes the asked noun."""
    in_relative = False
    for at in range(begin, len(tokens)):
        token, rest = tokens[at], tokens[at + 1 :]
        if token.word in RELATIVES and at > begin and rest and (rest[0].is_verb or rest[0].is_adverb):
            in_relative = True
        elif is_finite(token) and not (at > begin and tokens[at - 1].word in ("to", *AUXILIARIES)):
            if in_relative:
                in_relative = False
            elif token.word in AUXILIARIES or not _describes_noun(at > begin, token, rest):
                return at
    # The tagger took the verb for a noun: `What group controls the port?`
    return next((at for at in range(begin, len(tokens) - 1) if _could_be_verb(tokens, begin, at)), None)


def is_finite(token: Token) -> bool:
    return not token.is_name and (token.word in AUXILIARIES or token.tag in ("VVD", "VVZ", "VVB", "VVN", "VVI"))


def _describes_noun(after_noun: bool, verb: Token, rest: Tokens) -> bool:
    """Whether a verb only describes the asked noun: `What device used by sailors was`, `What armed group`."""
    clause = rest[: next((n for n, t in enumerate(rest) if t.word in RELATIVES | SUBORDINATORS | WH_WORDS), len(rest))]
    later = [n for n, token in enumerate(clause) if token.word in AUXILIARIES and clause[n - 1].word != "to"]
    has_object = bool(clause) and clause[0].tag in ("PNP", "AT0")
    if later and (later[0] == 0 or (clause[later[0]].word in DO and not has_object)):
        return True
    if verb.tag in ("VVD", "VVN") and clause and any(map(is_finite, clause)):
        return bool(later) and clause[0].is_preposition if after_noun else clause[0].is_noun and is_finite(clause[1])
    return verb.tag in ("VVB", "VVI") and not after_noun and bool(clause) and clause[0].is_noun


def _could_be_verb(tokens: Tokens, begin: int, at: int) -> bool:
    token = tokens[at]
    if token.is_name or "VERB" not in lemmas(token.word) or (at > begin and not tokens[at - 1].is_noun):
        return False
    agrees = token.word.endswith(("s", "ed")) or (at > begin and tokens[at - 1].tag == "NN2")
    return agrees and tokens[at + 1].word != "of" and not (at == begin and tokens[at + 1].is_noun)


def _in_place(tokens: Tokens, at: int) -> Question | None:
    if tokens[0].word in AUXILIARIES | WH_WORDS - SUBORDINATORS:
        return None
    word, begin = _opening(tokens, at)
    end = begin
    while word not in ("who", "when", "where", "why", "how") and end < len(tokens):
        token = tokens[end]
        joins = token.word == "of" or token.tag == "POS" or (token.tag == "AT0" and tokens[end - 1].word == "of")
        joins |= token.word == "and" and end > begin and all(one.is_noun for one in tokens[end + 1 :])
        if not (token.is_noun or token.tag.startswith(("AJ", "CRD", "ORD")) or joins or end == len(tokens) - 1):
            break
        end += 1
    governed = tokens[at - 1].is_preposition or tokens[at - 1].word in ("since", "until")
    start = at - 1 if governed else at
    return Question(tokens[:start], Asked(word, tokens[begin:end], tokens[start:at]), tokens[end:], fronted=False)
