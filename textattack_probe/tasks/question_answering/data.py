"""Reads a table as question-answering examples."""

from collections.abc import Mapping
from dataclasses import replace

from textattack_probe.datasets.annotations import is_export
from textattack_probe.datasets.cells import structure_in
from textattack_probe.datasets.columns import ANSWERS, LABEL, named, the_only
from textattack_probe.datasets.flaws import about_spills
from textattack_probe.datasets.rows import Example, Rows, make_examples
from textattack_probe.datasets.table import Record, Table, is_blank, text_of
from textattack_probe.datasets.task_data import Request, TaskData
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import QUESTION_ANSWERING
from textattack_probe.text.answers import Answers
from textattack_probe.text.labels import label_key
from textattack_probe.text.passages import CONTEXT_NAMES, LIST_NAMES, QUESTION_NAMES, as_one_text, is_list

_RENAME = "the column names question, context and answers"
_PASSAGE_KEYS = ("text", "content", "page_content")


class _Data(TaskData):
    def holds(self, table: Table, request: Request) -> bool:
        """A question and a passage with a label and no answers are a pair to classify."""
        if request.text_columns or request.label_columns:
            return False
        asks = named(table.columns, QUESTION_NAMES) and context_columns(table)
        has_answers = named(table.columns, ANSWERS) or not named(table.columns, LABEL)
        return bool(asks and has_answers) and not is_export(table)

    def rows(self, table: Table, request: Request) -> Rows:
        return question_rows(table, request.unlabelled)


DATA = _Data()


def question_rows(table: Table, unlabelled: bool | None) -> Rows:
    question = the_only(table, named(table.columns, QUESTION_NAMES), "question", _RENAME)
    context = the_only(table, context_columns(table), "passage", _RENAME)
    choices = named(table.columns, {"answers"}) or named(table.columns, ANSWERS)
    unanswered = not choices if unlabelled is None else unlabelled
    answers = None if unanswered else the_only(table, choices, "answers", _RENAME)
    start, impossible, title = (named(table.columns, {name}) for name in ("answerstart", "isimpossible", "title"))

    def example(row_id: str, record: Record) -> Example:
        texts = (text_of(table, record, question), context_in(table, record, context))
        try:
            if not all(map(str.strip, texts)) or (answers and answers not in record.cells):
                raise ProbeError(f"Question {row_id} needs a question, a context and its answers ([] for none).")
            gold = Answers((), (), texts[1]) if answers else None
            if answers and not any(label_key(record.cells.get(column)) in ("true", "1") for column in impossible):
                gold = answers_in(record, answers, start, texts[1], row_id)
        except ProbeError as error:
            raise table.refusal(record, str(error)) from None
        return Example(row_id, texts, gold, str(record.cells.get(title[0]) or "") if title else "")

    examples = make_examples(table, example)
    notices = about_spills(table, [question, context])
    return Rows(
        examples, table.size, ["question", "context"], QUESTION_ANSWERING, labelled=bool(answers), notices=notices
    )


def context_columns(table: Table) -> list[str]:
    return named(table.columns, CONTEXT_NAMES) or named(table.columns, LIST_NAMES)


def context_in(table: Table, record: Record, column: str) -> str:
    """Read one passage, or a list of texts or of objects that hold one."""
    listed = structure_in(record.cells.get(column))
    if isinstance(listed, list | tuple):
        passages = [_passage(one) for one in listed]
        if texts := [one for one in passages if one is not None]:
            if len(texts) < len(passages):
                raise table.refusal(record, f"every passage in {column!r} must be a text.")
            record = replace(record, cells={column: as_one_text(texts)})
        elif not listed:
            return ""
    return text_of(table, record, column)


def _passage(entry: object) -> str | None:
    if isinstance(entry, Mapping):
        entry = next((entry[key] for key in _PASSAGE_KEYS if key in entry), None)
    return entry if isinstance(entry, str) else None


def answers_in(record: Record, column: str, start_columns: list[str], context: str, row_id: str) -> Answers:
    value = record.cells[column]
    if is_blank(value):
        return Answers(())
    if isinstance(value, int | float):
        value = str(value)
    if isinstance(value, str) and value not in context:
        value = structure_in(value.strip())
    if start_columns and isinstance(value, str) and (start := label_key(record.cells.get(start_columns[0]))).isdigit():
        value = {"text": value, "answer_start": start}
    try:
        answers = Answers.parse(value)
    except ProbeError as error:
        raise ProbeError(f"Question {row_id}: {error}") from None
    # A retriever may have missed the answer.
    return answers.located(context, None if is_list(context) else row_id)
