"""The passages that a retriever searches, and the files that hold them."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from textattack_probe.datasets.columns import named, the_only
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.table import Record, Table, about_rows, is_blank, table_of, text_of
from textattack_probe.tasks.retrieval.texts import Texts
from textattack_probe.text.passages import CONTEXT_NAMES, PASSAGE_END, QUESTION_NAMES

ID_NAMES = ("docid", "documentid", "passageid", "corpusid", "chunkid", "contextid", "pid")
TEXT_NAMES = ("text", "contents", "content", "pagecontent", "body", "document", "chunk")
_WORDS_IN_A_NAME = 5
_WITH_A_POINT = re.compile(r"^(\d+)\.0$")


def id_of(value: object) -> str:
    """Return an id as text, so that 7, 7.0 and "7" are one id."""
    return _WITH_A_POINT.sub(r"\1", str(value).strip())


def _key(text: str) -> bytes:
    return hashlib.blake2b(" ".join(text.split()).encode(errors="replace"), digest_size=12).digest()


def name_for(text: str) -> str:
    """Return the id of a passage that has none: its first words and a digest, which no order of rows can change."""
    return f"{' '.join(text.split()[:_WORDS_IN_A_NAME])[:60]}… #{_key(text).hex()[:8]}"


class Corpus:
    """Each distinct passage once. Its copies are the same passage under other ids, and each takes a rank."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.texts = Texts()
        self.copies: list[int] = []
        self.notices: list[str] = []
        self._by_id: dict[str, int] = {}
        self._by_text: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self.texts)

    def add(self, text: str, given_id: str | None = None) -> int:
        """Return the passage's place. One without an id of its own is never a copy."""
        place = self._by_text.setdefault(_key(text), len(self.texts))
        if place == len(self.texts):
            self.ids.append(given_id or name_for(text))
            self.texts.append(text.replace(PASSAGE_END, "\n\n"))
            self.copies.append(1)
        elif given_id and given_id not in self._by_id:
            self.copies[place] += 1
        if self._by_id.setdefault(given_id or self.ids[place], place) != place:
            raise KeyError(given_id)
        return place

    def place_of_id(self, passage_id: str) -> int | None:
        return self._by_id.get(passage_id)

    def place_of_text(self, text: str) -> int | None:
        return self._by_text.get(_key(text))

    def digest(self) -> str:
        total = hashlib.sha256()
        for passage_id, place in self._by_id.items():
            total.update(repr((passage_id, place)).encode())
        for text in self.texts:
            total.update(hashlib.sha256(text.encode()).digest())
        return total.hexdigest()


def add_row(corpus: Corpus, table: Table, record: Record, text: str, given_id: str | None) -> int:
    try:
        return corpus.add(text, given_id)
    except KeyError:
        raise table.refusal(record, f"the id {given_id!r} is that of an earlier passage with another text.") from None


def id_in(table: Table, record: Record, column: str) -> str:
    cell = record.cells.get(column)
    if is_blank(cell) or isinstance(cell, list | dict):
        raise table.refusal(record, f"{column!r} must hold an id.")
    return id_of(cell)


def beir_file(folder: Path, stem: str) -> Path | None:
    return next((path for path in sorted(folder.glob(f"{stem}.*")) if path.is_file()), None)


def read_corpus(source: object, encoding: str | None = None) -> Corpus:
    """Read a table of passages, one text a line, the passages of a file of questions, or a dict from ids to texts."""
    if isinstance(source, Mapping):
        table = table_of("the corpus", _records_of(source))
    else:
        if isinstance(source, str | os.PathLike) and (folder := Path(source).expanduser()).is_dir():
            source = beir_file(folder, "corpus") or source
        table = read_table(source, SourceOptions(["id", *ID_NAMES, *TEXT_NAMES], encoding, texts_alone=True))
    contexts, has_questions = named(table.columns, CONTEXT_NAMES), bool(named(table.columns, QUESTION_NAMES))
    choices = contexts or named(table.columns, TEXT_NAMES) or (table.columns if len(table.columns) == 1 else [])
    column = the_only(table, choices, "passage", "the column name text")
    # In a file of questions, the id and the title are not the passage's own.
    ids = named(table.columns, ID_NAMES) or ([] if has_questions else named(table.columns, {"id"}))
    titles = [] if has_questions else named(table.columns, {"title"})
    id_column = the_only(table, ids, "passage's id", "the column name doc_id") if ids else None
    corpus, empty = Corpus(), []
    for number, record in enumerate(table.records):
        text = text_of(table, record, column)
        empty += [] if text.strip() else [Record(record.place, {})]
        if titles and not is_blank(record.cells.get(titles[0])):
            text = f"{text_of(table, record, titles[0])} {text}"
        given_id = id_in(table, record, id_column) if id_column else None if has_questions else str(number)
        add_row(corpus, table, record, text, given_id)
    corpus.notices = [*table.notices, *about_rows(table.source, empty, "These passages have no text")]
    return corpus


def _records_of(passages: Mapping[object, object]) -> Iterable[Record]:
    for key, passage in passages.items():
        yield Record(f"id {key}", {**(passage if isinstance(passage, Mapping) else {"text": passage}), "id": key})
