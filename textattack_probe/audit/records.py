"""What an audit stores. docs/formats.md describes the format; a change to it needs a new version and a migration."""

from dataclasses import dataclass, field
from typing import Any

FORMAT_VERSION = 1
# This kind of heat lies on the perturbed text, and the others on the original.
ANSWER_PROBABILITY = "answer-probability"
# What the run of a defended model has beside its own results: two runs, and the seconds for a text.
UNDEFENDED, REPLAYED, LATENCY = "undefended", "replayed", "latency.json"


@dataclass(frozen=True, slots=True)
class Plan:
    """`run.json`: everything that decides an audit's results."""

    task: str
    model: str
    model_digest: str
    data: str
    data_digest: str
    rows: int  # in the data
    examples: int  # in the sample
    columns: list[str]
    labels: list[str] | None
    attacks: dict[str, dict[str, Any]]  # from the name as given to the recipe's options
    seed: int
    max_queries: int
    max_seconds: float
    randomised: bool
    version: str
    defended: bool = False  # whether the model is a folder from `defend`
    option_files: dict[str, str] = field(default_factory=dict)  # digests of the files that options name
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True, slots=True)
class Result:
    """A line of `results.jsonl`: one attack on one example. Scores are 1 or 0 for a classifier, and F1 for a reader."""

    id: str
    attack: str
    status: str  # succeeded, failed, skipped or error
    original: dict[str, str]
    perturbed: dict[str, str]
    truth: Any  # a class number, or {"text": [...], "answer_start": [...]} in the original context
    group: str  # the class, or the kind of question
    title: str = ""
    clean_output: Any = None
    output: Any = None
    clean_score: float | None = None
    score: float | None = None
    clean_exact: float | None = None
    exact: float | None = None
    covered: bool = False
    truncated: bool = False
    limit: str | None = None  # "queries" or "time", if a budget ended the search
    certified: bool | None = None  # from an exhaustive search: whether every candidate was tried and none won
    word_edits: int = 0
    character_edits: int = 0
    queries: int = 0
    passes: int = 0
    screening_passes: int = 0
    seconds: float = 0.0
    heat_kind: str | None = None
    heat: list[list[Any]] = field(default_factory=list)  # [column, start, end, weight from 0 to 1]
    error: str | None = None

    @property
    def worst_score(self) -> float:
        """An error is never a robust example."""
        return min(self.clean_score or 0.0, self.score or 0.0)

    @property
    def worst_exact(self) -> float:
        return min(self.clean_exact or 0.0, self.exact or 0.0)
