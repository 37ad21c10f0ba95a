"""A question with its passage: which column is which, where sentences start, and what was added."""

import re
from collections.abc import Mapping

from rapidfuzz.distance import Postfix, Prefix

from textattack_probe.errors import ProbeError
from textattack_probe.runtime.sentences import PASSAGE_END as PASSAGE_END
from textattack_probe.runtime.sentences import as_given as as_given
from textattack_probe.runtime.sentences import as_one_text as as_one_text
from textattack_probe.runtime.sentences import is_list as is_list
from textattack_probe.runtime.sentences import passages_in as passages_in
from textattack_probe.runtime.sentences import sentence_starts as sentence_starts
from textattack_probe.runtime.sentences import sentences as sentences

QUESTION_NAMES = frozenset({"question", "query"})
CONTEXT_NAMES = frozenset({"context", "passage", "paragraph"})
LIST_NAMES = frozenset({"contexts", "passages", "documents", "retrievedcontexts"})
WH_WORDS = frozenset({"what", "which", "who", "whom", "whose", "when", "where", "why", "how"})


def question_and_context(columns: Mapping[str, str]) -> tuple[str, str]:
    """The names of the question's column and of the passage's."""
    found = [[name for name in columns if name.lower() in names] for names in (QUESTION_NAMES, CONTEXT_NAMES)]
    if any(len(names) != 1 for names in found):
        raise ProbeError(
            f"A question-answering example needs the columns question and context, and this one has: "
            f"{', '.join(columns)}. For a classifier, use a recipe such as probe-char."
        )
    return found[0][0], found[1][0]


def read_question(columns: Mapping[str, str]) -> tuple[str, str]:
    """The question and the passage."""
    question, context = question_and_context(columns)
    return columns[question], columns[context]


def with_blank_lines(context: str) -> str:
    """The context with blank lines between its passages, for a model that reads one text. Offsets stay the same."""
    return "\n\n".join(passages_in(context))


def passage_starts(context: str) -> list[int]:
    return [0, *(end.end() for end in re.finditer(PASSAGE_END, context))][:-1] if is_list(context) else []


def addition(context: str, at: int, text: str) -> str:
    """What to insert there for one more sentence, or in a list for one more passage."""
    if is_list(context):
        return as_one_text([text])
    return f" {text}" if at == len(context) else f"{text} "


def added_span(old: str, new: str) -> tuple[int, int] | None:
    """Where in `new` the added text lies, or None if `new` is not `old` with one piece added."""
    growth = len(new) - len(old)
    earliest, latest = len(old) - Postfix.similarity(old, new), Prefix.similarity(old, new)
    if growth <= 0 or earliest > latest:
        return None
    # A sentence that starts as the next one does can be read as added at several places; it went in between two.
    between = [len(old), *passage_starts(old), *sentence_starts(old)]
    start = next((at for at in between if earliest <= at <= latest), latest)
    return start, start + growth


def added_text(original: Mapping[str, str], perturbed: Mapping[str, str]) -> str | None:
    """What was added to the passage, or None if that is not all that changed."""
    (question, context), (new_question, new_context) = read_question(original), read_question(perturbed)
    span = added_span(context, new_context)
    return new_context[slice(*span)].strip() if span and new_question == question else None
