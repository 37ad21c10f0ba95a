"""Reads texts with their entities: as spans, or as tokens with tags."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from textattack_probe.datasets import columns
from textattack_probe.datasets.cells import structure_in
from textattack_probe.datasets.decoding import TextFile
from textattack_probe.datasets.rows import Example, Rows, make_examples
from textattack_probe.datasets.table import Record, Table, about_rows, is_blank, table_of, text_of
from textattack_probe.datasets.task_data import Request, TaskData
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.tagging import TAGGING
from textattack_probe.tasks.tagging.conll import are_tags, read_conll, tagged_sentence
from textattack_probe.tasks.tagging.entities import Entities, Entity
from textattack_probe.tasks.tagging.spans import listed_spans, read_span, read_spans
from textattack_probe.tasks.tagging.type_names import split_tag, type_key
from textattack_probe.utils.streams import Stream

_SPANS = ("spans", "entities", "ents")
_TOKENS, _TAGS = ("tokens", "words"), ("nertags", "ner", "tags", "labels")
_REMEDY = "--label-column"


class _Data(TaskData):
    def read_text(self, text: TextFile) -> Table | None:
        return read_conll(text)

    def holds(self, table: Table, request: Request) -> bool:
        """Spans beside a class are a classifier's, such as the reasons that an annotator marked."""
        if _has_a_token_a_row(table) or (_token_column(table) and _tag_column(table, request)):
            return True
        labels = _given_labels(table, request) or columns.named(table.columns, columns.LABEL)
        return any(_holds_spans(table, column) for column in labels or columns.named(table.columns, _SPANS))

    def rows(self, table: Table, request: Request) -> Rows:
        if _has_a_token_a_row(table):
            raise ProbeError(
                f"{table.source} has a tag in each row, and does not show where its sentences end. Save it in CoNLL's "
                "format: a token, a tab and its tag on each line, without quotes, and an empty line after a sentence."
            )
        table, names = _accepted(table), _new_names(request.options.label_list or [])
        tokens = _token_column(table)
        tags = _tag_column(table, request) if tokens else None
        spans = None if tags or request.unlabelled else _span_column(table, request)
        text = tokens if tokens and tags else _text_column(table, request, spans)
        labelled = bool(tags or spans) and not request.unlabelled
        seen: set[str] = set()

        def example(row_id: str, record: Record) -> Example:
            given = "" if tags else text_of(table, record, text)
            try:
                whole, found = _tagged(table, record, text, tags) if tags else (given, _spans(record, spans, given))
            except ProbeError as error:
                raise table.refusal(record, str(error)) from None
            seen.update(type_key(one.label) for one in found)
            renamed = (replace(one, label=names.get(type_key(one.label), one.label)) for one in found)
            whole = text_of(table, Record(record.place, {text: whole}), text)
            return Example(row_id, (whole,), Entities(whole, renamed) if labelled else None)

        examples = make_examples(table, example)
        if strays := sorted(names.keys() - seen):
            raise ProbeError(f"--labels renames the type {strays[0]}, which {table.source} does not have.")
        cutting = (record for record, one in zip(table.records, examples, strict=True) if _cuts_a_word(one.truth))
        shifted = about_rows(table.source, cutting, "A span starts or ends inside a word, so its offsets may be wrong")
        return Rows(examples, table.size, ["text"], TAGGING, labelled, notices=[*table.notices, *shifted])


DATA = _Data()


def _cuts_a_word(truth: Entities | None) -> bool:
    """Offsets in bytes, or with an inclusive end, show like this. Scripts without capitals may have no spaces."""
    if truth is None:
        return False
    edges = (truth.text[at - 1 : at + 1] for span in truth.spans for at in (span.start, span.end) if at)
    return any(len(pair) == 2 and all(one.lower() != one.upper() for one in pair) for pair in edges)


def _given_labels(table: Table, request: Request) -> list[str]:
    return columns.named(table.columns, {columns.name_key(name) for name in request.label_columns})


def _has_a_token_a_row(table: Table) -> bool:
    return any(are_tags(table.first_cells(column)) for column in table.columns)


def _token_column(table: Table) -> str | None:
    return next((one for one in columns.named(table.columns, _TOKENS) if _first_item(table, one, str)), None)


def _tag_column(table: Table, request: Request) -> str | None:
    """A list of labels beside the tokens holds tags only if it is mostly as long as they are."""
    tokens = [structure_in(cell) for cell in table.first_cells(_token_column(table) or "")]
    for column in _given_labels(table, request) or [
        one for name in _TAGS for one in columns.named(table.columns, [name])
    ]:
        pairs = zip(tokens, map(structure_in, table.first_cells(column)), strict=True)
        fitting = sum(isinstance(a, list) and isinstance(b, list) and len(a) == len(b) for a, b in pairs)
        if _first_item(table, column, (str, int)) and (
            2 * fitting > len(tokens) or columns.name_key(column) == _TAGS[0]
        ):
            return column
    return None


def _first_item(table: Table, column: str, kind: type | tuple[type, ...]) -> bool:
    lists = (cell for cell in map(structure_in, table.first_cells(column)) if isinstance(cell, list) and cell)
    return isinstance(next(lists, [None])[0], kind)


def _holds_spans(table: Table, column: str) -> bool:
    for cell in table.first_cells(column):
        try:
            if spans := listed_spans(structure_in(cell)):
                return bool(read_span(spans[0]))
        except ProbeError:
            continue
    return columns.name_key(column) == "spans" and any(isinstance(one, list) for one in table.first_cells(column))


def _span_column(table: Table, request: Request) -> str | None:
    if request.label_columns:
        return columns.the_only(
            table, [columns.find_column(table, one) for one in request.label_columns], "spans", _REMEDY
        )
    choices = [column for column in table.columns if _holds_spans(table, column)]
    # An export without labels has the model's own answers, which must not pass for labels.
    choices = columns.named(table.columns, _SPANS) or [one for one in choices if columns.name_key(one) != "cleanspans"]
    if not choices and request.unlabelled is None and not columns.named(table.columns, columns.LABEL):
        return None
    return columns.the_only(table, choices, "spans", f"{_REMEDY}, or give --unlabelled")


def _text_column(table: Table, request: Request, spans: str | None) -> str:
    texts = [columns.find_column(table, name) for name in request.text_columns]
    texts = texts or columns.text_columns(table, [spans] if spans else [])
    if len(texts) > 1:
        raise ProbeError(f"{table.source}: a tagger reads one text. Name its column with --text-column.")
    return texts[0]


def _accepted(table: Table) -> Table:
    """Leave out the rows of a Prodigy export that its annotator did not accept. It gives no spans for none."""
    if not all(cell in ("accept", "reject", "ignore") for cell in table.first_cells("answer")):
        return table
    left_out = (record for record in table.records if record.cells.get("answer") != "accept")
    notices = about_rows(table.source, left_out, "Rows whose answer is not accept are left out")
    kept = Stream(
        lambda: (
            Record(one.place, {"spans": [], **one.cells})
            for one in table.records
            if one.cells.get("answer") == "accept"
        )
    )
    return replace(table_of(table.source, kept), notices=[*table.notices, *notices])


def _new_names(labels: Sequence[str]) -> Mapping[str, str]:
    pairs = [label.partition("=") for label in labels]
    if not all(old.strip() and new.strip() for old, _, new in pairs):
        raise ProbeError("For a tagger, --labels gives the data's types the model's names, as in student=PER,firm=ORG.")
    return {type_key(old): new.strip() for old, _, new in pairs}


def _spans(record: Record, column: str | None, text: str) -> list[Entity]:
    if column is None:
        return []
    if (cell := record.cells.get(column)) is None:
        raise ProbeError(f"there is no {column!r}. For a text without entities, give [].")
    entities = [] if is_blank(cell) else [entity for entity, _ in read_spans(structure_in(cell), text)]
    if empty := [entity for entity in entities if entity.start == entity.end]:
        raise ProbeError(f"The span at {empty[0].start} holds no text. Its end is the first character after it.")
    if pieces := [entity.label for entity in entities if split_tag(entity.label)[0] in ("B", "I")]:
        raise ProbeError(f"{pieces[0]} is a token's tag. A span holds a whole entity, and has a type such as PER.")
    return entities


def _tagged(table: Table, record: Record, token_column: str, tag_column: str) -> tuple[str, list[Entity]]:
    tokens, tags = (structure_in(record.cells.get(column)) for column in (token_column, tag_column))
    if not (isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags)):
        raise ProbeError(f"{token_column!r} and {tag_column!r} must be lists of one length.")
    names = dict(enumerate(table.class_names.get(tag_column, ())))
    tags = [names.get(tag, tag) if isinstance(tag, int) else tag for tag in tags]
    if strays := [tag for tag in tags if not isinstance(tag, str) or not tag.strip() or tag.isdigit()]:
        raise ProbeError(f"The tag {strays[0]!r} has no name. Write tags such as O and B-PER.")
    return tagged_sentence(list(map(str, tokens)), list(map(str, tags)))
