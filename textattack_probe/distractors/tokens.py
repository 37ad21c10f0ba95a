"""A question as tagged tokens, and tokens as a sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import regex

from textattack_probe.language.morphology import all_lemmas, article_for, lemmas
from textattack_probe.language.profiles import ENGLISH, plain, word_set
from textattack_probe.language.tagger import HantaTagger
from textattack_probe.runtime.casing import capitalise
from textattack_probe.text.changes import WORD
from textattack_probe.text.passages import WH_WORDS

BE = word_set("is are was were")
DO = word_set("do does did")
MODALS = word_set("can could will would shall should may might must ca wo cannot")
AUXILIARIES = BE | DO | MODALS | word_set("has have had")
CHAINING = word_set(
    "want try attempt plan hope decide agree refuse fail begin start continue seek intend aim have need choose tend "
    "seem consider say believe think"
)

_TOKEN = regex.compile(
    rf"(?:\p{{L}}\.){{2,}}|(?:Mrs?|Ms|Dr|St|Mt|Jr|Inc|No|Op|vs?|\p{{Lu}})\.(?= \w)|\w+(?=n['’]t\b)|n['’]t\b"
    rf"|\p{{Lu}}+&\p{{Lu}}+|\w[\w-]*(?=['’]s\b)|['’]s\b|{WORD.pattern}|\S"
)


@dataclass(frozen=True, slots=True)
class Token:
    """A word or a mark with its CLAWS5 tag. `start` is its offset in the question, and -1 for a word of ours."""

    text: str
    tag: str = ""
    start: int = -1
    glued: bool = False  # to the token before it

    @property
    def word(self) -> str:
        return plain(self.text)

    @property
    def is_name(self) -> bool:
        return self.tag == "NP0"

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith(("NN", "NP", "UNC", "ZZ"))

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("V")

    @property
    def is_preposition(self) -> bool:
        return self.tag in ("PRP", "PRF", "TO0")

    @property
    def is_adverb(self) -> bool:
        return self.tag in ("AV0", "XX0") or (self.word == "first" and not self.is_name)

    @property
    def starts_noun_phrase(self) -> bool:
        return self.is_noun or self.tag.startswith(("AT", "DP", "DT0", "AJ", "CRD", "PNP", "PNI")) or self.text in '"“$'


Tokens = tuple[Token, ...]


def token_at(tokens: Tokens, at: int) -> Token:
    """The token at a place, or a full stop beyond the end."""
    return tokens[at] if at < len(tokens) else Token(".", "PUN")


def own_tokens(text: str) -> Tokens:
    return tuple(Token(word) for word in text.split())


def read_tokens(question: str, context: str = "") -> Tokens:
    """The question without its closing mark. The passage tells which words are names that were not capitalised."""
    matches = list(_TOKEN.finditer(question))
    ends = [match for match in matches[-2:] if match[0] == "?" or (match is matches[-1] and match[0] in ".!>/")]
    matches = [match for match in matches if match not in ends]
    words = [_cased(match[0], context, first=not index) for index, match in enumerate(matches)]
    tags = HantaTagger().tag([*words, "?"])
    tokens: list[Token] = []
    for index, (match, word, tag) in enumerate(zip(matches, words, tags, strict=False)):
        glued = bool(index) and not question[match.start() - 1].isspace()
        if word[0].isupper() and word != "I":
            tag = "NP0"
        elif tag in ("NP0", "NN0") and word.islower() and word != "people":
            tag = "NN2" if word.endswith("s") else "NN1"
        if tag.startswith("NN") and _is_after_to(tokens) and word in lemmas(word).get("VERB", ()):
            tokens[-1], tag = replace(tokens[-1], tag="TO0"), "VVI"
        token = Token(word, tag, match.start(), glued)
        if token.word == "'s" and index and plain(words[index - 1]) in WH_WORDS:
            if tokens[-1].word == "who" and tags[index + 1].startswith("NN"):  # A misspelt `whose`.
                tokens[-1] = replace(tokens[-1], text="whose")
                continue
            token = Token("is", "VBZ", match.start())
        tokens.append(token)
    return tuple(tokens)


def _is_after_to(tokens: Sequence[Token]) -> bool:
    """Whether the next word follows a verb and `to`, as in `try to patent`, where the tagger sees a noun."""
    return len(tokens) > 1 and tokens[-1].word == "to" and bool(all_lemmas(tokens[-2].word) & CHAINING)


def _cased(word: str, context: str, *, first: bool) -> str:
    """The word with a capital if it is a name, and without one otherwise."""
    lower = word.lower()
    if word.isupper() and len(word) > 1:
        return word
    if lower in WH_WORDS or (lower in ENGLISH.stop_words and word != "I" and first):
        return lower if first or lower != "who" else word
    if not word.isalpha() or lower in ENGLISH.stop_words or not (first or word.islower()):
        return word
    if regex.search(rf"\b{lower}\b", context):
        return lower
    common = bool(lemmas(lower)) or HantaTagger().tag([lower])[0].startswith(("PR", "CJ", "DT", "AV", "CRD"))
    named_in_passage = regex.search(rf"[\p{{Ll}},] {capitalise(lower)}\b", context)
    if first:
        return lower if common and not named_in_passage else word
    return capitalise(lower) if named_in_passage and not common else word


def detached(tokens: Sequence[Token]) -> Tokens:
    """A phrase that is being moved, and so must not stick to its new neighbour."""
    return (replace(tokens[0], glued=False), *tokens[1:]) if tokens else ()


def with_article(noun: str) -> str:
    return f"{article_for(noun)} {noun}"


def render(tokens: Iterable[Token]) -> str:
    """A sentence with its capital, its full stop, and `a` or `an` as the next word needs."""
    words = list(tokens)
    while words and words[-1].text in ",:;":
        words.pop()
    text = ""
    for token, following in zip(words, [*words[1:], Token(".")], strict=True):
        word = token.text
        if word in ("a", "an") and following.start < 0:
            word = article_for(following.text)
        if word in "'’" and token.glued and not regex.search(r"s$|(?<!\w)['‘]", text):  # `Dodds'` became `Moreno'`.
            word += "s"
        if word != "," or not text.endswith(","):
            text += word if token.glued or word == "," or not text else " " + word
    return capitalise(text) + ("" if text.endswith(".") else ".")
