"""Step 4: people correct or reject the sentences in a spreadsheet."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from textattack_probe.datasets.columns import find_column
from textattack_probe.datasets.rows import Example
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.table import text_of
from textattack_probe.datasets.verdicts import is_accepted
from textattack_probe.errors import ProbeError
from textattack_probe.text.answers import Answers
from textattack_probe.utils.files import replacing
from textattack_probe.utils.notices import notice
from textattack_probe.utils.spreadsheet import write_csv

_READ_BACK = ("key", "sentence", "corrected", "verdict")


def _key(question: str, context: str) -> str:
    """An attack sees a question's text and not its id. The letter keeps a spreadsheet from reading a number."""
    return "q" + hashlib.sha256(json.dumps([question, context]).encode()).hexdigest()[:16]


def write_candidates(path: str | os.PathLike[str], candidates: Iterable[tuple[Example, list[str]]]) -> None:
    """A question with no candidate gets an empty row, in which a person can write one."""
    if Path(path).exists():
        raise ProbeError(f"{path} exists, and may hold somebody's corrections. Give another name, or delete it.")
    rows = (
        [example.id, example.texts[0], example.truth, sentence, "", "", example.texts[1], _key(*example.texts)]
        for example, sentences in candidates
        for sentence in sentences or [""]
    )
    with replacing(path) as file:
        write_csv(file, ["id", "question", "answer", "sentence", "corrected", "verdict", "context", "key"], rows)


class ReviewedDistractors:
    """The sentences that people left standing, in their corrected form."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        if not Path(path).is_file():
            raise ProbeError(f"There is no review file {self.path}. squad.write_review writes one.")
        table = read_table(self.path, SourceOptions(_READ_BACK))
        columns = [find_column(table, name) for name in _READ_BACK]
        self._sentences: dict[str, list[str]] = {}
        for record in table.records:
            key, sentence, corrected, verdict = (text_of(table, record, column).strip() for column in columns)
            accepted = is_accepted(verdict, f"{self.path}, {record.place}")
            if not re.fullmatch(r"q[0-9a-f]{16}", key := key.lower()):
                raise ProbeError(
                    f"{self.path}, {record.place}: the key {key!r} is not as written. "
                    "Copy it from the question's other rows."
                )
            kept = self._sentences.setdefault(key, [])
            if accepted is not False and (text := corrected or sentence) and text not in kept:
                kept.append(text)

    def distractors(self, question: str, context: str, gold: Answers) -> list[str]:
        if (key := _key(question, context)) not in self._sentences:
            notice(f"{self.path} has no row for the question {question[:60]!r}, so it is not attacked.")
        return self._sentences.get(key, [])
