"""A table as question-answering examples."""

from itertools import starmap

from textattack_probe.datasets.cells import structure_in
from textattack_probe.datasets.columns import ANSWERS, LABEL, named, the_only
from textattack_probe.datasets.rows import Example, Rows, checked, with_ids
from textattack_probe.datasets.table import Record, Table, is_blank, text_of
from textattack_probe.errors import ProbeError
from textattack_probe.labels import label_key
from textattack_probe.task_names import QUESTION_ANSWERING
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import CONTEXT_NAMES, QUESTION_NAMES

_RENAME = "the column names question, context and answers"


def holds_questions(table: Table) -> bool:
    """A question and a passage with a label and no answers are a pair to classify."""
    asks = named(table.columns, QUESTION_NAMES) and named(table.columns, CONTEXT_NAMES)
    return bool(asks and (named(table.columns, ANSWERS) or not named(table.columns, LABEL)))


def question_rows(table: Table, unlabelled: bool | None) -> Rows:
    question = the_only(table, named(table.columns, QUESTION_NAMES), "question", _RENAME)
    context = the_only(table, named(table.columns, CONTEXT_NAMES), "passage", _RENAME)
    choices = named(table.columns, {"answers"}) or named(table.columns, ANSWERS)
    unanswered = not choices if unlabelled is None else unlabelled
    answers = None if unanswered else the_only(table, choices, "answers", _RENAME)
    start, impossible, title = (named(table.columns, {name}) for name in ("answerstart", "isimpossible", "title"))
    records = with_ids(table)

    def example(row_id: str, record: Record) -> Example:
        texts = (text_of(table, record, question), text_of(table, record, context))
        try:
            if not all(map(str.strip, texts)) or (answers and answers not in record.cells):
                raise ProbeError(f"Question {row_id} needs a question, a context and its answers ([] for none).")
            gold = Answers((), (), texts[1]) if answers else None
            if answers and not any(label_key(record.cells.get(column)) in ("true", "1") for column in impossible):
                gold = _answers(record, answers, start, texts[1], row_id)
        except ProbeError as error:
            raise ProbeError(f"{table.source}, {record.place}: {error}") from None
        return Example(row_id, texts, gold, str(record.cells.get(title[0]) or "") if title else "")

    examples = checked(table, lambda: starmap(example, records))
    return Rows(examples, table.size, ["question", "context"], QUESTION_ANSWERING, labelled=bool(answers))


def _answers(record: Record, column: str, start_columns: list[str], context: str, row_id: str) -> Answers:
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
    return answers.located(context, row_id)
