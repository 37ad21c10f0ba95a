"""Reads questions with their right passages, given as texts or as ids, and the corpus that those lie in."""

import math
from dataclasses import dataclass, field, replace

from textattack_probe.datasets.cells import share_in, structure_in
from textattack_probe.datasets.columns import ANSWERS, ID, find_column, named, the_only
from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.table import Record, Table, about_rows, is_blank, text_of
from textattack_probe.datasets.task_data import Request, TaskData
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.question_answering.data import answers_in, context_columns, context_in
from textattack_probe.tasks.retrieval import RETRIEVAL, RetrievalOptions
from textattack_probe.tasks.retrieval.beir import SCORE_NAMES, beir_folder, read_beir
from textattack_probe.tasks.retrieval.corpus import ID_NAMES, Corpus, add_row, beir_file, id_of, read_corpus
from textattack_probe.tasks.retrieval.ranking import RightPassages
from textattack_probe.text.answers import Answers
from textattack_probe.text.labels import label_key
from textattack_probe.text.passages import QUESTION_NAMES, as_one_text, passages_in
from textattack_probe.utils.counting import counted

_RELEVANT_NAMES = ("relevantids", "relevantid", "relevantdocs", "relevantdocids", "positiveids", "goldids")
_RIGHT_ID_NAMES = (*_RELEVANT_NAMES, *ID_NAMES, *(f"{name}s" for name in ID_NAMES))
_RIGHT_TEXT_NAMES = ("positive", "positives", "positivepassages", "document")
_WRONG_TEXT_NAMES = ("negative", "negatives", "negativepassages")


@dataclass(frozen=True, slots=True)
class Collection:
    """What lies beside the examples. The dicts go by an example's id."""

    corpus: Corpus
    answers: dict[str, Answers] | None  # None if the data has none.
    places: dict[str, str]  # For messages: the file and the row.
    has_own_corpus: bool  # Whether more than the questions' passages were given.


@dataclass(frozen=True, slots=True)
class _BeirTable(Table):
    corpus_file: object = None


@dataclass(slots=True)
class _Question:
    """All rows with one question."""

    text: str
    record: Record
    right: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)


class _Data(TaskData):
    def read_table(self, data: object, source: SourceOptions, request: Request) -> Table:
        if (folder := beir_folder(data)) is None:
            return read_table(data, replace(source, wanted=[*source.wanted, *_RIGHT_ID_NAMES, *_RIGHT_TEXT_NAMES]))
        table = read_beir(folder, data, source)
        return _BeirTable(
            **{name: getattr(table, name) for name in Table.__slots__}, corpus_file=beir_file(folder, "corpus")
        )

    def holds(self, table: Table, request: Request) -> bool:
        return bool(named(table.columns, QUESTION_NAMES) and named(table.columns, _RELEVANT_NAMES))

    def rows(self, table: Table, request: Request) -> Rows:
        given = request.options.corpus if isinstance(request.options, RetrievalOptions) else None
        source = table.corpus_file if given is None and isinstance(table, _BeirTable) else given
        corpus = Corpus() if source is None else read_corpus(source, request.options.encoding)
        return _Reading(table, request, corpus).rows()


DATA = _Data()


class _Reading:
    """One table's columns, and its questions so far."""

    def __init__(self, table: Table, request: Request, corpus: Corpus) -> None:
        self.table, self.corpus, self.unlabelled, self.known = table, corpus, request.unlabelled, len(corpus)
        columns = table.columns
        asked = [find_column(table, name) for name in request.text_columns]
        questions = asked[:1] or named(columns, {*QUESTION_NAMES, "anchor"}) or named(columns, {"text"})
        self.question = the_only(table, questions, "question", "--text-column")
        self.texts = self._one(asked[1:] or context_columns(table) or named(columns, _RIGHT_TEXT_NAMES), "passage")
        ids = [find_column(table, name) for name in request.label_columns] or named(columns, _RIGHT_ID_NAMES)
        self.ids = self._one(ids, "right passages' ids")
        self.answers = self._one(named(columns, {"answers"}) or named(columns, ANSWERS), "answers")
        self.relevance = next((one for one in named(columns, SCORE_NAMES) if one != self.ids), None)
        self.has_passages = bool(self.texts or self.ids)
        if request.unlabelled is False and not (self.has_passages or self.answers):
            raise ProbeError(f"{table.source} names no right passages. Give them in a column context or relevant_ids.")

    def _one(self, choices: list[str], role: str) -> str | None:
        filled = [column for column in choices if column in self.table.filled_columns]
        return the_only(self.table, filled, role, "the column names context and relevant_ids") if filled else None

    def rows(self) -> Rows:
        table, found = self.table, dict[str, _Question]()
        for record in table.records:
            if not (text := text_of(table, record, self.question)).strip():
                raise table.refusal(record, "the question is empty.")
            self._add(found.setdefault(" ".join(text.split()), _Question(text, record)), record)
        questions = [one for one in found.values() if one.right or not self.has_passages]
        if not questions:
            raise ProbeError(f"No question of {table.source} has a right passage.")
        left_out = (one.record for one in found.values() if not one.right and self.has_passages)
        notices = self.corpus.notices + about_rows(
            table.source, left_out, "Questions that no passage answers are left out"
        )
        if self.known and (added := len(self.corpus) - self.known):
            notices.append(f"The corpus lacks {counted(added, 'passage')} of {table.source}, which we added to it.")
        ids, labelled = self._ids_of(questions), self.has_passages and not self.unlabelled
        examples = [
            Example(own, (one.text,), RightPassages(one.right) if labelled else None, self._title(one.record))
            for own, one in zip(ids, questions, strict=True)
        ]
        answers = {own: Answers(list(dict.fromkeys(one.answers))) for own, one in zip(ids, questions, strict=True)}
        places = {own: f"{table.source}, {one.record.place}" for own, one in zip(ids, questions, strict=True)}
        has_answers = self.answers and not self.unlabelled
        beside = Collection(self.corpus, answers if has_answers else None, places, bool(self.known))
        return Rows(examples, len(examples), ["question"], RETRIEVAL, labelled, notices=notices, beside=beside)

    def _add(self, question: _Question, record: Record) -> None:
        passages = self._passages(record, self.texts) if self.texts else []
        for column in named(self.table.columns, _WRONG_TEXT_NAMES):
            for text in self._passages(record, column) if not is_blank(record.cells.get(column)) else ():
                self.corpus.add(text)
        right = self._right_ids(record, passages)
        if self.answers:
            gold = self._gold(record, self.answers, passages)
            question.answers += gold.texts
            # A list may be all that was retrieved, and only the passages with the answer are right.
            holding = [one for one, text in zip(right, passages, strict=False) if gold.occur_in(text)]
            right = (holding or right) if gold else []
        question.right += right if self._is_relevant(record) else []

    def _passages(self, record: Record, column: str) -> list[str]:
        return [text for text in passages_in(context_in(self.table, record, column)) if text.strip()]

    def _right_ids(self, record: Record, passages: list[str]) -> list[str]:
        table, corpus = self.table, self.corpus
        cell = structure_in(record.cells.get(self.ids)) if self.ids else None
        listed = cell if isinstance(cell, list | tuple) else [] if is_blank(cell) else [cell]
        if any(is_blank(one) or isinstance(one, list | dict) for one in listed):
            raise table.refusal(record, f"{self.ids!r} must hold an id or a list of ids.")
        ids = list(map(id_of, listed))
        if self.has_passages and not (passages or ids) and cell != []:
            raise table.refusal(record, "the question has no right passage.")
        if passages:
            names = ids if len(ids) == len(passages) else [None] * len(passages)
            return [corpus.ids[self._place(record, *pair)] for pair in zip(passages, names, strict=True)]
        places = {one: corpus.place_of_id(one) for one in ids}
        if self.known and (unknown := [one for one in ids if places[one] is None]) and self._is_relevant(record):
            raise table.refusal(record, f"the corpus has no passage with the id {unknown[0]!r}.")
        return [one if (place := places[one]) is None else corpus.ids[place] for one in ids]

    def _place(self, record: Record, text: str, given_id: str | None) -> int:
        """A passage of the given corpus keeps the id that it has there."""
        place = self.corpus.place_of_text(text)
        is_in_given = place is not None and place < self.known
        return add_row(self.corpus, self.table, record, text, None if is_in_given else given_id)

    def _gold(self, record: Record, column: str, passages: list[str]) -> Answers:
        impossible = named(self.table.columns, {"isimpossible"})
        if any(label_key(record.cells.get(one)) in ("true", "1") for one in impossible):
            return Answers(())
        if column not in record.cells:
            raise self.table.refusal(record, f"there is no {column!r}. Every row needs one, or [] for none.")
        try:
            return answers_in(record, column, [], as_one_text(passages or [""]), record.place)
        except ProbeError as error:
            raise self.table.refusal(record, str(error).partition(": ")[2]) from None

    def _is_relevant(self, record: Record) -> bool:
        if not self.relevance:
            return True
        cell = record.cells.get(self.relevance)
        try:
            value = float(str(cell).replace(",", ".")) if (share := share_in(cell)) is None else share
        except ValueError:
            value = math.nan
        if not value.is_integer():
            problem = f"{self.relevance!r} must be a whole number, above 0 for a right passage, and not {cell!r}."
            raise self.table.refusal(record, problem)
        return value > 0

    def _ids_of(self, questions: list[_Question]) -> list[str]:
        """The source's own ids serve if all differ, or else numbers from 0."""
        for column in named(self.table.columns, {*ID, "queryid"}):
            cells = [one.record.cells.get(column) for one in questions]
            if not any(map(is_blank, cells)) and len(ids := list(dict.fromkeys(map(id_of, cells)))) == len(cells):
                return ids
        return [str(number) for number in range(len(questions))]

    def _title(self, record: Record) -> str:
        return str(record.cells.get("title") or "")
