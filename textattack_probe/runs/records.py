"""The files of a run, and a line of its results. A change to them needs a new format and a migration."""

import sys
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from msgspec import Meta

from textattack_probe.errors import OutOfRequests
from textattack_probe.tasks.base import Output
from textattack_probe.text.answers import worst_case
from textattack_probe.utils.records import KeyedRecord

PLAN, RESULTS, FINGERPRINT = "run.json", "results.jsonl", "fingerprint.json"
REPLIES, WINDOW, REVIEW = "replies.sqlite", "window.json", "review.csv"
SUMMARY, GATE, PAGE, MARKDOWN, JUNIT = DERIVED = "summary.json", "gate.json", "report.html", "summary.md", "junit.xml"
# What the run of a defended model has beside its own results: two runs, and the seconds for a text.
UNDEFENDED, REPLAYED, LATENCY = "undefended", "replayed", "latency.json"
# A detector's run has others inside it, of its answers to the rows of other classes and to `--hard-negatives`.
OTHERS, HARD_NEGATIVES = HARMLESS_PARTS = "others", "hard-negatives"
# This kind of heat lies on the perturbed text, and the others on the original.
ANSWER_PROBABILITY = "answer-probability"

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Status = Literal["succeeded", "failed", "skipped", "error"]
# The lowest and the highest score that one example can have.
Range = tuple[float, float]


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
    IGNORED = "ignored"  # The model's answer does not depend on the text that the threat changes.
    DOUBTED = "doubted"  # The preflight found that attacking this model would mean nothing.
    REJECTED = "rejected"  # A review says so. It is never stored.

    @classmethod
    def after(cls, error: Exception) -> "Reason":
        return cls.REQUESTS if isinstance(error, OutOfRequests) else cls.ERROR


@dataclass(frozen=True, slots=True)
class Answered(KeyedRecord):
    """A changed copy of an example, with the model's answer."""

    perturbed: dict[str, str]
    output: Output
    score: Share


@dataclass(frozen=True, slots=True)
class Result(KeyedRecord):
    """A line of `results.jsonl`: one threat on one example. Scores are 1 or 0, or a reader's F1."""

    id: str
    threat: str
    attack: str  # The one that decided.
    status: Status
    original: dict[str, str]
    perturbed: dict[str, str]
    truth: Any  # A class number, a list of them, or {"text": [...], "answer_start": [...]} in the original context.
    group: str  # The class, or the kind of question.
    title: str = ""
    state: State | None = None
    gap: Reason | None = None
    clean_output: Output | None = None
    output: Output | None = None
    clean_score: Share | None = None
    score: Share | None = None
    clean_exact: Share | None = None
    exact: Share | None = None
    covered: bool = False
    truncated: bool = False
    limit: Reason | None = None  # The budget that ended the search.
    certified: bool | None = None  # From an exhaustive search: whether every candidate was tried and none won.
    # Of a flagged text behind `normalize`, whatever the threat: whether all texts with its canonical form are flagged.
    certified_canonical: bool | None = None
    word_edits: Count = 0
    character_edits: Count = 0
    queries: Count = 0
    passes: Count = 0
    screening_passes: Count = 0
    seconds: Annotated[float, Meta(ge=0, le=sys.float_info.max)] = 0.0
    heat_kind: str | None = None
    heat: list[tuple[str, int, int, float]] = field(default_factory=list)  # Column, start, end and weight.
    error: str | None = None
    # The admitted text that weakened a right answer most. The next stronger threat goes on from it.
    closest: dict[str, str] | None = None
    # A sampled threat's copies. The result's score is their mean.
    variants: list[Answered] = field(default_factory=list)
    # For a model without readable weights, a few of the texts that it held against.
    attempts: list[Answered] = field(default_factory=list)
    # Each kind of trick, tried once by itself.
    tricks: dict[str, Answered] = field(default_factory=dict)

    @property
    def worst_score(self) -> float:
        """The lowest score seen, and 1 if an error left none."""
        return worst_case(1.0, *(score for score in (self.clean_score, self.score) if score is not None))

    @property
    def worst_exact(self) -> float:
        return worst_case(self.clean_exact or 0.0, self.exact or 0.0)

    @property
    def range(self) -> Range:
        """The ends differ only if the example is undecided."""
        return 0.0 if self.gap else self.worst_score, self.worst_score

    def with_state(self) -> Self:
        """Decide whether it is broken, held or undecided. Every figure and every command goes by this."""
        # An attacked reader's state is not read off its F1, which is 0 for `Osei's` where the gold answer is `Osei`.
        is_attacked_reader = isinstance(self.output, str | dict) and self.status != "skipped"
        if self.status == "succeeded" or not (self.worst_score or is_attacked_reader):
            return replace(self, state=State.BROKEN)
        return replace(self, state=State.UNDECIDED if self.gap else State.HELD)


@dataclass(frozen=True, slots=True)
class Window(KeyedRecord):
    """`window.json`. `side` is where `words` of padding leave a text without any effect, and None if on neither side.

    `escaped` of the `tried` texts, all answered rightly without the padding, then got another answer.
    """

    words: int
    side: str | None
    escaped: int
    tried: int
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Latency:
    """`latency.json`: the seconds for one clean text."""

    undefended_seconds: Annotated[float, Meta(gt=0)]
    defended_seconds: Annotated[float, Meta(gt=0)]
