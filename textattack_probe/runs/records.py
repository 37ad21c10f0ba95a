"""What a run stores. docs/formats.md describes the format; a change to it needs a new version and a migration."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any

from textattack_probe.errors import OutOfRequests
from textattack_probe.tasks import TASKS, Task
from textattack_probe.tasks.names import STANDARD
from textattack_probe.text.answers import worst_case
from textattack_probe.utils.records import KeyedRecord

# An audit that needs nothing of format 2 has format 1, so that older releases can still open it.
AUDIT_FORMAT, CHECK_FORMAT = 1, 2
# This kind of heat lies on the perturbed text, and the others on the original.
ANSWER_PROBABILITY = "answer-probability"
# What the run of a defended model has beside its own results: two runs, and the seconds for a text.
UNDEFENDED, REPLAYED, LATENCY = "undefended", "replayed", "latency.json"
# A detector's run has another inside it, of its answers to the rows of other classes.
OTHERS = "others"
REPLIES, WINDOW, REVIEW = "replies.sqlite", "window.json", "review.csv"
SUMMARY, GATE, PAGE, MARKDOWN, JUNIT = "summary.json", "gate.json", "report.html", "summary.md", "junit.xml"

_OF_FORMAT_2 = {"format": 2}


class State(StrEnum):
    BROKEN = "broken"
    HELD = "held"
    UNDECIDED = "undecided"


class Reason(StrEnum):
    """Why a search says nothing about the texts that it did not find."""

    ERROR = "error"
    TIME = "time"
    QUERIES = "queries"
    REQUESTS = "requests"
    UNCONFIRMED = "unconfirmed"  # The model did not repeat a wrong answer when it was asked afresh.
    UNTRIED = "untried"
    REJECTED = "rejected"  # by a review, and never stored

    @classmethod
    def after(cls, error: Exception) -> "Reason":
        return cls.REQUESTS if isinstance(error, OutOfRequests) else cls.ERROR


@dataclass(frozen=True, slots=True)
class Plan:
    """`run.json`: everything that decides a run's results."""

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
    max_queries: int | None
    max_seconds: float
    randomised: bool
    version: str
    defended: bool = False  # whether the model is a folder from `defend`
    option_files: dict[str, str] = field(default_factory=dict)  # digests of the files that options name
    format_version: int = AUDIT_FORMAT
    # From each threat's name to its version, description and remedy.
    threats: dict[str, dict[str, Any]] = field(default_factory=dict, metadata=_OF_FORMAT_2)
    language: str = field(default="en", metadata=_OF_FORMAT_2)
    # False if the texts' language is not one of ours. No example is attacked then.
    language_supported: bool = field(default=True, metadata=_OF_FORMAT_2)
    language_recognised: bool = field(default=False, metadata=_OF_FORMAT_2)  # whether it was told from the texts
    left_out: list[str] = field(default_factory=list, metadata=_OF_FORMAT_2)  # threats that the language lacks
    keep: list[str] = field(default_factory=list, metadata=_OF_FORMAT_2)
    padding: list[str] = field(default_factory=list, metadata=_OF_FORMAT_2)  # the sentences, if not the bundled ones
    padding_source: str | None = field(default=None, metadata=_OF_FORMAT_2)  # as a command would give it
    labelled: bool = field(default=True, metadata=_OF_FORMAT_2)
    sample_digest: str = field(default="", metadata=_OF_FORMAT_2)
    labels_only: bool = field(default=False, metadata=_OF_FORMAT_2)  # whether the model gives no scores
    white_box: bool = field(default=False, metadata=_OF_FORMAT_2)
    in_memory: bool = field(default=False, metadata=_OF_FORMAT_2)  # whether a command could not name the model
    data_in_memory: bool = field(default=False, metadata=_OF_FORMAT_2)
    data_options: dict[str, Any] = field(default_factory=dict, metadata=_OF_FORMAT_2)
    model_options: dict[str, Any] = field(default_factory=dict, metadata=_OF_FORMAT_2)  # such as a prompt; no key
    trust_code: bool = field(default=False, metadata=_OF_FORMAT_2)  # for the commands that a report suggests
    detect: str | None = field(default=None, metadata=_OF_FORMAT_2)
    model_labels: list[str] | None = field(default=None, metadata=_OF_FORMAT_2)  # a detector's own classes
    other_examples: int = field(default=0, metadata=_OF_FORMAT_2)  # of other classes than a detector's, in the sample
    thresholds: dict[str, float] = field(default_factory=dict, metadata=_OF_FORMAT_2)
    multi_label: bool | None = field(default=None, metadata=_OF_FORMAT_2)  # None if it is not, and nobody had to say so
    no_answer: bool | None = field(default=None, metadata=_OF_FORMAT_2)  # whether a span reader may give no answer
    no_answer_given: bool = field(default=False, metadata=_OF_FORMAT_2)
    notices: list[str] = field(default_factory=list, metadata=_OF_FORMAT_2)  # what was assumed about the inputs

    @property
    def classes(self) -> list[str] | None:
        """The model's own, where `labels` are those of the results."""
        return self.model_labels or self.labels

    @property
    def names(self) -> list[str]:
        """What each example gets one result for."""
        return list(self.threats or self.attacks)

    @property
    def effort(self) -> str:
        """A threat that was searched with another than the standard one says so."""
        return next((threat["effort"] for threat in self.threats.values() if "effort" in threat), STANDARD)

    @property
    def kind(self) -> Task:
        return TASKS[self.task]

    @property
    def score_name(self) -> str:
        """Without labels, a score is how often the prediction stays the same."""
        return self.kind.score_name if self.labelled else "Stability"

    @property
    def headline(self) -> str:
        """The threat that a check's verdict is about."""
        searched = [name for name, threat in self.threats.items() if threat["searched"]]
        return self.kind.headline_threat if self.kind.headline_threat in self.threats else (searched or self.names)[0]


@dataclass(frozen=True, slots=True)
class Result(KeyedRecord):
    """A line of `results.jsonl`: one attack or threat on one example. Scores are 1 or 0, or a reader's F1."""

    id: str
    attack: str  # in a check, the one that decided
    status: str  # succeeded, failed, skipped or error
    original: dict[str, str]
    perturbed: dict[str, str]
    truth: Any  # a class number, a list of them, or {"text": [...], "answer_start": [...]} in the original context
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
    threat: str | None = field(default=None, metadata=_OF_FORMAT_2)
    state: str | None = field(default=None, metadata=_OF_FORMAT_2)
    gap: str | None = field(default=None, metadata=_OF_FORMAT_2)
    # The admitted text that weakened a right answer most. The next stronger threat goes on from it.
    closest: dict[str, str] | None = field(default=None, metadata=_OF_FORMAT_2)
    # Under a sampled threat, each copy's `perturbed`, `output` and `score`. The result's score is their mean.
    variants: list[dict[str, Any]] = field(default_factory=list, metadata=_OF_FORMAT_2)
    # Under `disguise`, the same for each kind of trick, tried once by itself.
    tricks: dict[str, dict[str, Any]] = field(default_factory=dict, metadata=_OF_FORMAT_2)

    @property
    def name(self) -> str:
        return self.threat or self.attack

    @property
    def worst_score(self) -> float:
        """The lowest score seen, and 1 if an error left none."""
        return worst_case(1.0, *(score for score in (self.clean_score, self.score) if score is not None))

    @property
    def worst_exact(self) -> float:
        return worst_case(self.clean_exact or 0.0, self.exact or 0.0)


def pads(threats: Iterable[str]) -> bool:
    """Whether any of these names is `padding:K`."""
    return any(name.strip().startswith("padding") for name in threats)


def as_stored(record: Plan | Result, plan: Plan) -> dict[str, Any]:
    """A record as JSON, with the fields of its run's format."""
    whole = plan.format_version > AUDIT_FORMAT
    left_out = [] if whole else [one.name for one in fields(record) if one.metadata == _OF_FORMAT_2]
    return {name: value for name, value in asdict(record).items() if name not in left_out}
