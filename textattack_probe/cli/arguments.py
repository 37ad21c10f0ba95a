"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

MODEL = "A hub name, a folder, a skops or joblib file, module:name or file.py:name."

Model = Annotated[str, Argument(metavar="MODEL", help=MODEL)]
Runs = Annotated[list[Path], Argument(metavar="RUN...", help="Folders that check or audit wrote.")]
Data = Annotated[
    str | None, Argument(metavar="DATA", help="A data file or a hub data set. By default a bundled sample.")
]
RunFolder = Annotated[Path | None, Option(metavar="DIR", help="The run's folder. By default under probe-runs.")]
Blur = Annotated[bool, Option("--blur", help="Open the report with its texts blurred, for abusive data.")]
Train = Annotated[str, Argument(metavar="TRAIN", help="The training data: a file or a hub data set.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Decides every random choice.")]
Language = Annotated[str, Option(help="en or de.")]
Workers = Annotated[int | None, Option(min=1, help="Processes to attack with on Ray, each with its own model.")]
RayAddress = Annotated[str | None, Option(help="A running Ray cluster to use.")]
TextColumn = Annotated[list[str] | None, Option(help="The text's column. Twice for a pair.")]
LabelColumn = Annotated[list[str] | None, Option(help="The label's column. Repeat it if each label has one.")]
LabelThreshold = Annotated[
    float | None,
    Option(metavar="P", help="In a column of scores, the lowest that counts as the label. By default 0.5."),
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row names the columns, if that cannot be told.")
]
Threshold = Annotated[
    list[str] | None,
    Option(metavar="P|LABEL=P", help="The probability from which the deployed model gives a label. Repeatable."),
]
MultiLabel = Annotated[
    bool | None,
    Option("--multi-label/--single-label", help="Whether each label has a score of its own, if that cannot be told."),
]
NoAnswer = Annotated[
    bool | None,
    Option("--no-answer/--must-answer", help="Whether a reader may give no answer. By default that is guessed."),
]
TrustCode = Annotated[bool, Option("--trust-code", help="Run code that comes with the model, a pickle's too.")]
Device = Annotated[str | None, Option(help="Such as cpu, cuda or mps. By default the best that there is.")]
Labels = Annotated[str | None, Option(metavar="A,B,...", help="The data's labels in the model's class order.")]
Encoding = Annotated[str | None, Option(help="The data file's encoding.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
Split = Annotated[str | None, Option(help="The hub data set's split.")]
