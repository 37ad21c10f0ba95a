"""Warns of rows whose text is not all there. The warnings name rows and quote nothing, since CI shows them."""

import re
from collections.abc import Sequence

from textattack_probe.datasets.table import Table, about_rows, is_blank


def about_empty_texts(table: Table, texts: Sequence[str]) -> list[str]:
    empty = (record for record in table.records if any(is_blank(record.cells.get(column)) for column in texts))
    return about_rows(table.source, empty, "The text is empty or null, and is read as an empty text")


def about_spills(table: Table, used: Sequence[str]) -> list[str]:
    """A text that holds the separator and is not in quotes runs on into the unnamed columns to its right."""
    to_the_right = table.columns[min(map(table.columns.index, used)) :]
    unnamed = [column for column in to_the_right if column not in used and _is_unnamed(table, column)]
    if not table.filled_columns.intersection(unnamed):
        return []
    spilled = (record for record in table.records if not all(is_blank(record.cells.get(one)) for one in unnamed))
    problem = "Cells in unnamed columns are not read, so a text that holds the separator without quotes is cut short"
    return about_rows(table.source, spilled, problem)


def _is_unnamed(table: Table, column: str) -> bool:
    """Without a header all columns have numbers, and one that is mostly empty is hardly the file's own."""
    if column.isdigit():
        return 2 * sum(map(is_blank, table.first_cells(column))) > len(table.head)
    return bool(re.fullmatch(r"Unnamed: \d+|", column))
