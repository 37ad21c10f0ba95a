"""Finds the columns that hold the text and the label."""

import re
from collections.abc import Collection, Sequence

from textattack_probe.datasets.cells import share_in, structure_in
from textattack_probe.datasets.table import Table, is_blank
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import word_set
from textattack_probe.text.labels import is_number, label_key, listing
from textattack_probe.text.passages import CONTEXT_NAMES, LIST_NAMES, QUESTION_NAMES

TEXT = word_set("text texts sentence review reviewtext comment commenttext content tweet message document body input")
PAIRS = (
    ("premise", "hypothesis"),
    ("sentence1", "sentence2"),
    ("question1", "question2"),
    ("text1", "text2"),
    ("texta", "textb"),
    ("text", "textpair"),
    ("question", "sentence"),
)
LABEL = word_set("label labels goldlabel class target category sentiment polarity y")
ANSWERS = word_set("answers answer answertext")
ID = word_set("id qid questionid uid guid")
_INDEX = ID | word_set("idx index row rowid no nr")
_KNOWN = (
    TEXT | LABEL | QUESTION_NAMES | CONTEXT_NAMES | LIST_NAMES | ANSWERS | {name for pair in PAIRS for name in pair}
)
_NAME_WORDS = _KNOWN | word_set("feedback description utterance title post intent topic emotion mood rating type tag")
_ANNOTATIONS = word_set("annotation annotations responses classifications cats")
_MOST_CLASSES = 100


def name_key(name: object) -> str:
    """Return one spelling for `Review Text` and `review_text`."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def is_known(name: object, also: Collection[str] = ()) -> bool:
    """Whether a cell reads like a column's name, and so marks the header."""
    return name_key(name) in _KNOWN or (bool(name_key(name)) and name_key(name) in map(name_key, also))


def is_like_a_name(cell: str) -> bool:
    """Whether it is short and has a word that names of columns often have, as `customer feedback` does."""
    words = re.findall(r"[^\W_]+", cell.casefold())
    return len(words) <= 3 and not _NAME_WORDS.isdisjoint(words)


def named(columns: Sequence[str], names: Collection[str]) -> list[str]:
    return [column for column in columns if name_key(column) in names]


def find_column(table: Table, name: str) -> str:
    """Find the column that a user asked for, in any letter case."""
    matches = [name] if name in table.columns else named(table.columns, {name_key(name)})
    if len(matches) != 1:
        raise ProbeError(f"{table.source} has no column {name!r}. Its columns are: {listing(table.columns, 20)}.")
    return matches[0]


def the_only(table: Table, choices: Sequence[str], role: str, option: str) -> str:
    if len(choices) == 1:
        return choices[0]
    raise ProbeError(
        f"{table.source}: cannot tell which column holds the {role}. The choices are: "
        f"{listing(choices or table.columns, 20)}. Name it with {option}."
    )


def label_columns(table: Table, asked: Sequence[str], texts: Sequence[str], *, optional: bool = False) -> list[str]:
    """Find one column, or one for each label. If the label is `optional`, there may be none that could hold it."""
    if asked:
        return [find_column(table, name) for name in asked]
    others = [column for column in _data_columns(table) if column not in texts]
    choices = label_choices(table, texts)
    if not named(choices, LABEL):
        shares = [column for column in others if not is_known(column) and _holds_shares(table, column)]
        has_scores = any(0 < (share_in(cell) or 0) < 1 for column in choices[:1] for cell in table.first_cells(column))
        plain = len(choices) == 1 and not has_scores
        if shares and not plain and (len(shares) > 1 or set(choices) <= set(shares)):
            return shares
    if not choices and (unread := [column for column in named(others, _ANNOTATIONS) if _holds_objects(table, column)]):
        raise ProbeError(
            f"{table.source}: the annotations in {unread[0]!r} are in a form that cannot be read. Put each text's "
            "label in a column named label, or give --unlabelled."
        )
    if optional and (not choices or len(_data_columns(table)) == 1):
        return []
    return [the_only(table, choices, "label", "label_column= or --label-column")]


def label_choices(table: Table, texts: Sequence[str]) -> list[str]:
    """Return the columns that could hold the label: by their names, or else by their cells."""
    others = [column for column in _data_columns(table) if column not in texts]
    untitled = [column for column in others if not is_known(column)]
    return (
        named(others, {"label"})
        or named(others, LABEL)
        or [column for column in untitled if _holds_classes(table, column)]
        or [column for column in untitled if holds_lists(table, column)]
    )


def text_columns(table: Table, labels: Sequence[str]) -> list[str]:
    """Find one column, or the two of a pair in the order that models take them."""
    others = [column for column in _data_columns(table) if column not in labels]
    for pair in PAIRS:
        first, second = (named(others, {name}) for name in pair)
        if len(first) == len(second) == 1:
            return first + second
    worded = [column for column in others if not _holds_numbers(table, column)]
    choices = named(others, TEXT) or (worded if labels else [c for c in worded if name_key(c) not in LABEL])
    option = "--text-column (twice for a pair), text_column=, or in load_dataset text_columns="
    return [the_only(table, choices, "text", option)]


def _data_columns(table: Table) -> list[str]:
    """Leave out the empty columns, and the row numbers under whatever name a program gave them."""
    return [
        column
        for column in table.columns
        if name_key(column) not in _INDEX
        and not re.fullmatch(r"(unnamed|indexlevel)\d+", name_key(column))
        and (is_known(column) or column in table.filled_columns)
    ]


def _values(table: Table, column: str) -> list[str]:
    return list(map(label_key, table.first_cells(column)))


def _holds_shares(table: Table, column: str) -> bool:
    """A few bad cells do not hide such a column: they are refused by their rows. A 2 makes it one of classes."""
    cells = [cell for cell in table.first_cells(column) if not is_blank(cell)]
    others = [cell for cell in cells if share_in(cell) is None]
    return 2 * len(others) < len(cells) and not any(label_key(cell).isdigit() for cell in others)


def holds_lists(table: Table, column: str) -> bool:
    cells = [structure_in(cell) for cell in table.first_cells(column) if not is_blank(cell)]
    return bool(cells) and all(isinstance(one, list) and not any(isinstance(v, dict) for v in one) for one in cells)


def _holds_objects(table: Table, column: str) -> bool:
    cells = map(structure_in, table.first_cells(column))
    return any(isinstance(one, dict) for cell in cells for one in (cell if isinstance(cell, list) else [cell]))


def _holds_numbers(table: Table, column: str) -> bool:
    return all(is_number(value) or not any(map(str.isalpha, value)) for value in _values(table, column))


def _holds_classes(table: Table, column: str) -> bool:
    if _holds_objects(table, column):
        return False
    values = _values(table, column)
    repeats = len(set(values)) < len(values) or (len(values) < 4 and all(" " not in value for value in values))
    return repeats and len(set(values)) <= _MOST_CLASSES and all(len(value.split()) <= 3 for value in values)
