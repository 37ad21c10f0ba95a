"""The arguments that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textattack_probe.model_options import NAMES, checked_options

MODEL = "A hub name, a folder, a skops or joblib file, module:name, file.py:name, a URL or openai:NAME."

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
Language = Annotated[str, Option(help="The texts' language, as a code such as en, de or fr.")]
Keep = Annotated[
    list[str] | None,
    Option(metavar="WORD|PATTERN", help="A word or a regular expression that no attack may edit. Repeatable."),
]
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

Concurrency = Annotated[
    int | None, Option(min=1, help="Examples in flight, which share batches. For a server, requests at once.")
]
MaxRequests = Annotated[
    int | None, Option(min=1, help="The most requests that a server gets. What it cuts is undecided.")
]
Prompt = Annotated[
    str | None, Option(metavar="TEXT|FILE", help="A language model's prompt, with {text}, or {question} and {context}.")
]
SystemPrompt = Annotated[str | None, Option(metavar="TEXT", help="The system message before it.")]
MaxNewTokens = Annotated[int | None, Option(min=1, help="The longest reply. By default 64.")]
Score = Annotated[
    str | None, Option(metavar="f1|contains", help="How to score a reader. By default contains if it has a prompt.")
]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="The server of openai:NAME, usually ending in /v1.")]
Body = Annotated[
    str | None, Option(metavar="JSON", help='The request. By default {"inputs": ["{text}", "..."]}, which is a batch.')
]
AnswerPath = Annotated[str | None, Option(metavar="JMESPATH", help="Where the answers are in the reply.")]
ApiKeyEnv = Annotated[str | None, Option(metavar="NAME", help="The environment variable that holds the server's key.")]
ApiKeyHeader = Annotated[str | None, Option(metavar="NAME", help="The key's header, if it is no bearer token.")]
BatchSize = Annotated[int | None, Option(min=1, help="The most texts in a request. By default 32.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For one request. By default 60.")]
Rate = Annotated[float | None, Option(help="The most requests a second.")]


def model_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's `locals()` that say how to ask a server or a prompted model."""
    return checked_options({name: parameters[name] for name in NAMES}, "textattack-probe")
