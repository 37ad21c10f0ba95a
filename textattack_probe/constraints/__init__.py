"""Limits on what an attack may do.

Our searches read three optional members of a constraint. `expensive = True` defers its check until the search would
accept a candidate. `screen(candidates, reference)` is the cheap part of such a check, run before any query.
`exhausted(text, original)` says that no further edit can pass.
"""

from textattack_probe.constraints.answer_preserved import AnswerPreserved
from textattack_probe.constraints.edit_budget import EditBudget
from textattack_probe.constraints.editable_words import ContentWordsOnly, ProtectedColumns
from textattack_probe.constraints.meaning_guard import MeaningGuard
from textattack_probe.constraints.no_profanity import NoProfanity
from textattack_probe.constraints.no_restatement import NoRestatement
from textattack_probe.constraints.part_of_speech import SamePartOfSpeech
from textattack_probe.constraints.plain_rephrasing import PlainRephrasing
from textattack_probe.constraints.protected_text import ProtectedText
from textattack_probe.constraints.sentence_similarity import SentenceSimilarity

__all__ = [
    "AnswerPreserved",
    "ContentWordsOnly",
    "EditBudget",
    "MeaningGuard",
    "NoProfanity",
    "NoRestatement",
    "PlainRephrasing",
    "ProtectedColumns",
    "ProtectedText",
    "SamePartOfSpeech",
    "SentenceSimilarity",
]
