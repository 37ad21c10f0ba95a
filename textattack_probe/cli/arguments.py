"""The arguments that several commands share."""

import math
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textattack_probe.errors import ProbeError

MODEL = "A hub name, a folder, module:function or file.py:function."
MAX_QUERIES, MAX_SECONDS = 2000, 120

Model = Annotated[str, Argument(metavar="MODEL", help=MODEL)]
Runs = Annotated[list[Path], Argument(metavar="RUN...", help="Folders that audit wrote.")]
Train = Annotated[str, Argument(metavar="TRAIN", help="The training data: a file or a hub data set.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Decides every random choice.")]
Language = Annotated[str, Option(help="en or de.")]
Workers = Annotated[int | None, Option(min=1, help="Processes to attack with on Ray, each with its own model.")]
RayAddress = Annotated[str | None, Option(help="A running Ray cluster to use.")]
TextColumn = Annotated[list[str] | None, Option(help="The text's column. Twice for a pair.")]
LabelColumn = Annotated[str | None, Option(help="The label's column.")]
Labels = Annotated[str | None, Option(metavar="A,B,...", help="The data's labels in the model's class order.")]
Encoding = Annotated[str | None, Option(help="The data file's encoding.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
Split = Annotated[str | None, Option(help="The hub data set's split.")]


def reading(
    text_column: list[str] | None,
    label_column: str | None,
    labels: str | None,
    encoding: str | None,
    sheet: str | None,
    split: str | None,
) -> dict[str, Any]:
    """The keywords of `load_dataset`."""
    columns = {"text_columns": text_column or (), "label_column": label_column, "labels": split_labels(labels)}
    return columns | {"encoding": encoding, "sheet": sheet, "split": split}


def split_labels(labels: str | None) -> list[str] | None:
    return None if labels is None else [label.strip() for label in labels.split(",")]


def check_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value < math.inf:
            raise ProbeError(f"--{name.replace('_', '-')} must be a number above 0, not {value}.")
