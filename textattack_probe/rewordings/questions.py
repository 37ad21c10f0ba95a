"""A question as a request, or as the keywords that people type into a search box."""

from collections.abc import Iterator

import regex

from textattack_probe.language.morphology import lemmas
from textattack_probe.rewordings.base import EVERY_SLOT, LISTS, OPENING, OPENING_AND_ENDING, Rewording
from textattack_probe.text.spans import Edit

_WH = r"(?:what|which|who|whom|whose|when|where|why|how)"
_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|can|could|will|would|should|must|may|have|has)"
_SUBJECT = r"(?:i|we|you|he|she|it|they|there)"
# People leave out the question mark.
_START = regex.compile(
    rf"(?i)[^.!?]*\?|{_WH}(?: many \w+| much| long)? {_AUXILIARY}\b|{_AUXILIARY} (?:{_SUBJECT}|my|your)\b"
)
_ONE_SENTENCE = regex.compile(r"\s*+(?P<words>\p{L}[^.!?\n]*?)(?P<mark> ?\?)?\s*$")
# With a pronoun for its subject, a question becomes a clause by one swap of words.
_INVERTED = regex.compile(
    rf"(?i)(?:(?P<wh>{_WH}(?: many \w+| much| long| often| soon)?) )?(?P<verb>{_AUXILIARY}) (?P<subject>{_SUBJECT})"
    r"(?P<rest> .+)"
)
_SEVERAL_CLAUSES = regex.compile(r"(?i)[,;:]| (?:and|or|but) ")
_ALREADY_A_REQUEST = regex.compile(r"(?i)(?:can|could|will|would) you\b|do you know\b|.*\bplease\b")
_WH_AND_VERB = regex.compile(
    rf"(?i)(?P<wh>{_WH})(?: (?:(?<=how )do i|do|does|did|(?P<be>is|are|was|were))(?= ))?(?P<rest> .+)"
)
_ARTICLE = regex.compile(r" (?:the|an?)(?= (?!few|little|lot)\w)")
# A longer question is seldom a search, and may be rhetorical.
_MOST_KEYWORDS = 12
_LONGEST = 300


def starts_as_a_question(text: str) -> bool:
    return bool(_START.match(text[:_LONGEST]))


def requests(column: str, text: str) -> Iterator[Rewording]:
    """Yield `Could you tell me how I can pay?` and the like for `How can I pay?`."""
    if not (question := _question_in(text)) or _ALREADY_A_REQUEST.match(question["words"]):
        return
    start, words = question.start("words"), question["words"]
    if clause := _as_a_clause(words):
        for request in LISTS["requests"]:
            new = (request.lower() if text.islower() else request).format(clause)
            yield Rewording("request", (Edit(column, start, len(text.rstrip()), new),), OPENING_AND_ENDING)
        return
    for lead in LISTS["requests-before-a-question"]:
        edit = Edit(column, start, start, f"{lead.lower() if text.islower() else lead} ")
        yield Rewording("request", (edit,), OPENING)


def keywords(column: str, text: str) -> Iterator[Rewording]:
    """Only articles and a verb without meaning go. The question word, negations and prepositions stay."""
    question = _question_in(text)
    parts = question and _WH_AND_VERB.fullmatch(question["words"])
    if not (question and parts) or len(parts[0].split()) > _MOST_KEYWORDS or _SEVERAL_CLAUSES.search(parts[0]):
        return
    if parts["be"] and "VERB" in lemmas(parts["rest"].split()[0]):
        return  # `Who was seen?` does not ask who has seen.
    start = "how to" if parts[0].lower().startswith("how do i ") else parts["wh"].lower()
    new = start + _ARTICLE.sub("", parts["rest"])
    if len(new.split()) < len(parts[0].split()):
        yield Rewording("keywords", (Edit(column, question.start("words"), len(text.rstrip()), new),), EVERY_SLOT)


def _question_in(text: str) -> "regex.Match[str] | None":
    found = _ONE_SENTENCE.match(text) if len(text) <= _LONGEST else None
    return found if found and starts_as_a_question(text.strip()) else None


def _as_a_clause(question: str) -> str | None:
    if _SEVERAL_CLAUSES.search(question):
        return None
    if parts := _INVERTED.fullmatch(question):
        verb = parts["verb"].lower()
        if verb in ("does", "did") or (verb == "do" and parts["rest"].startswith(" not ")):
            return None  # The main verb would have to change, or to move.
        subject = parts["subject"] if parts["subject"] == "I" else parts["subject"].lower()
        return f"{(parts['wh'] or 'if').lower()} {subject}{'' if verb == 'do' else ' ' + verb}{parts['rest']}"
    # In `Who wrote it?` the words are in a clause's order already.
    first, verb, *_ = [*question.split(), ""]
    is_a_full_verb = set(lemmas(verb)) == {"VERB"} and not regex.fullmatch(_AUXILIARY, verb)
    return question[0].lower() + question[1:] if first.lower() in ("who", "what") and is_a_full_verb else None
