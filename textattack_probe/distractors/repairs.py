"""Puts a question that is oddly worded or mistyped into a form that the rules know."""

import re

_WH = r"\b(?:wh(?:at|ich|o|om|ose|en|ere|y)|how)\b"
_BE = r"(?:is|was|are|were)"
_ALWAYS = (
    (r"^whats\b", "What is"),
    (r"^wha\b", "What"),
    (r"^whic\b", "Which"),
    (rf"^was(?= {_BE}\b)", "What"),
    (r"^why(?= (?:type|kind)s? of)", "What"),
    (r"^how man\b", "How many"),
    (r"^how (?:many years|long) ago\b", "When"),
    (r"^(?:in )?what month and year\b", "When"),
    (r"^by what means\b", "How"),
    (r"^about (?=what (?:percent|proportion|fraction|share))", ""),
    (r"^how young\b", "How old"),
    (r"^how soon\b", "How long"),
    (r"^how frequently\b", "How often"),
    (r"^(what|when|where|who) (?:approximately|exactly|specifically)\b", r"\1"),
    (rf"^(what|who),? ((?:besides|other than) .+?),? (?={_BE}\b|did\b|does\b|can\b)", r"\2, \1 "),
    (r"^name (?=(?:two|three|four|some)\b)", "What are "),
    (r"^name (?=(?:an?|one|the)\b)", "What is "),
    # The options of `Which is larger, the hill or the lake?` would put the true answer in the statement.
    (rf"^({_WH}[^,:]+)[,:] [^,:]+ or [^,:]+$", r"\1?"),
)
_WITHOUT_A_WH_WORD = (
    (r"\b(?:this|these)\b(?!.*\b(?:this|these)\b)", "what"),
    (rf"\b({_BE}|called|named|as|by|of|to|in|for|from|with)\s*\?\s*$", r"\1 what?"),
)


def repaired(question: str) -> str:
    question = question.strip()
    for pattern, replacement in _ALWAYS:
        question = re.sub(pattern, replacement, question, count=1, flags=re.IGNORECASE)
    for pattern, replacement in _WITHOUT_A_WH_WORD:
        if not re.search(_WH, question, re.IGNORECASE) and " or " not in question:
            question = re.sub(pattern, replacement, question, count=1)
    return question
