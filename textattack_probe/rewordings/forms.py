"""The same words in another form: contracted or in full, British or American, and as digits or as a word."""

from collections.abc import Iterable, Iterator

import regex

from textattack_probe.language.morphology import lemmas
from textattack_probe.language.profiles import ENGLISH, plain
from textattack_probe.rewordings.base import LISTS, Rewording
from textattack_probe.runtime.casing import capitalise
from textattack_probe.text.spans import Edit

_START, _END = r"(?<![\w'’-])", r"(?![\w'’-])"
_NEGATED = "do|does|did|is|are|was|were|has|have|had|could|would|should"
_PRONOUN = "i|we|you|he|she|it|they|there|that"
# Only a subject contracts: `the rest of it is` does not.
_CLAUSE_START = r"(?<=^\s{0,9}|[.!?,;:] |\b(?:and|but|because|if|so|when) )"
_FULL_NEGATION = regex.compile(rf"(?i){_START}(?:(?P<verb>{_NEGATED}|will) not|cannot)(?= (?!only\b|just\b)\w)")
_FULL_VERB = regex.compile(
    rf"(?i){_CLAUSE_START}(?P<subject>{_PRONOUN}) (?P<verb>am|are|is|will|have(?= been| got))"
    r"(?= (?!(?:and|or|not)\b)\w)"
)
# Tokenised data has a space in `does n't`. In a question or a tag, the full form would need another order of words.
_SHORT_NEGATION = regex.compile(
    rf"(?i){_START}(?<!why )(?P<verb>{_NEGATED}|wo|ca) ?n['’]t(?= (?!(?:{_PRONOUN})\b)\w)(?![^.!?]{{0,300}}\?)"
)
_SHORT_VERB = regex.compile(rf"(?i){_START}(?P<subject>{_PRONOUN}) ?['’](?P<verb>m|re|s|ll|ve)(?= \w)")
_SHORT_VERBS = {"am": "m", "are": "re", "is": "s", "will": "ll", "have": "ve"}
_FULL_VERBS = {short: full for full, short in _SHORT_VERBS.items()}
_NEXT_WORDS = regex.compile(r"(?: \p{L}+){1,3}")

_SMALL_WORD = regex.compile(rf"{_START}\p{{Ll}}+{_END}")
_AMERICAN = {
    british + ending: american + ending
    for group in LISTS["spellings"]
    for british, american in (pair.split("/") for pair in group["stems"].split())
    for ending in group["endings"]
}
_BRITISH = {american: british for british, american in _AMERICAN.items()}

_NUMBER_WORDS: dict[str, str] = LISTS["numbers"]
_DIGITS = {word: digits for digits, word in _NUMBER_WORDS.items()}
_COUNT = regex.compile(r"(?<=^|(?<![\w-])(?P<before>\p{L}+) )(?P<number>\w+)(?= (?P<noun>\p{Ll}+s)\b)")


def contractions(column: str, text: str) -> Iterator[Rewording]:
    """Yield the text with every contraction written out, and with all that can be contracted."""
    negations = [(one, _in_full(one["verb"])) for one in _SHORT_NEGATION.finditer(text)]
    verbs = (one for one in _SHORT_VERB.finditer(text) if not _may_mean_has(one))
    written_out = [*negations, *((one, f"{one['subject']} {_FULL_VERBS[one['verb'].lower()]}") for one in verbs)]
    contracted = [(one, _contracted(one["verb"] or one[0][:3])) for one in _FULL_NEGATION.finditer(text)]
    contracted += [(one, f"{one['subject']}'{_SHORT_VERBS[one['verb'].lower()]}") for one in _FULL_VERB.finditer(text)]
    for changes in (written_out, contracted):
        yield from _all_at_once("contractions", column, (pair for pair in changes if not pair[0][0].isupper()))


def spellings(column: str, text: str) -> Iterator[Rewording]:
    """Yield the text in British and in American spelling. A word with a capital may be a name, and stays."""
    words = list(_SMALL_WORD.finditer(text))
    for table in (_BRITISH, _AMERICAN):
        yield from _all_at_once("spelling", column, ((word, table[word[0]]) for word in words if word[0] in table))


def numbers(column: str, text: str) -> Iterator[Rewording]:
    """Yield the text with its small counts, as in `2 days`, as words and as digits."""
    counts = [one for one in _COUNT.finditer(text) if one[0] in _DIGITS or one[0] in _NUMBER_WORDS]
    counts = [one for one in counts if _is_a_count(one["before"], one["noun"])]
    for table in (_NUMBER_WORDS, _DIGITS):
        yield from _all_at_once("numbers", column, ((one, table[one[0]]) for one in counts if one[0] in table))


def _all_at_once(kind: str, column: str, changes: Iterable[tuple["regex.Match[str]", str]]) -> Iterator[Rewording]:
    if edits := tuple(Edit(column, found.start(), found.end(), new) for found, new in changes):
        yield Rewording(kind, edits)


def _in_full(verb: str) -> str:
    full = {"wo": "will not", "ca": "cannot"}.get(verb.lower(), f"{verb} not")
    return capitalise(full) if verb.istitle() else full


def _contracted(verb: str) -> str:
    short = {"will": "won't", "can": "can't"}.get(verb.lower(), f"{verb}n't")
    return capitalise(short) if verb.istitle() else short


def _may_mean_has(found: "regex.Match[str]") -> bool:
    """Whether a past participle comes soon after `'s`, as in `it's never worked`."""
    following = _NEXT_WORDS.match(found.string, found.end())
    for word in following[0].lower().split() if following and found["verb"].lower() == "s" else ():
        forms = lemmas(word)
        is_bare_participle = word in ("become", "come", "run", "put", "set", "cut", "hit", "let", "cost")
        if is_bare_participle or (word not in forms.get("VERB", (word,)) and not word.endswith(("ing", "s"))):
            return True
        if "ADV" not in forms and word not in ("not", "all"):
            break
    return False


def _is_a_count(before: str | None, noun: str) -> bool:
    """Whether a number counts a plural, and is no part of a name or of a larger number."""
    is_plural = noun not in lemmas(noun).get("NOUN", (noun,))
    if before is None or ENGLISH.is_stop_word(before):
        return is_plural and plain(before or "") not in ("and", "or", "to")
    may_be_a_name = not before.islower() or not lemmas(before) or "NOUN" in lemmas(before)
    return is_plural and not may_be_a_name and before not in ENGLISH.number_words
