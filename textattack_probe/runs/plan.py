"""`run.json`: all that decides a run's results. A change to these records needs a new format and a migration."""

from dataclasses import dataclass, field
from typing import Any, Literal

from textattack_probe.runs.identity import NOT_RECORDED, VERSION, Facts, Identity
from textattack_probe.runs.records import Reason
from textattack_probe.tasks import TASKS, Task
from textattack_probe.text.labels import abstain_class
from textattack_probe.utils.declarations import flag_of

# The names of the scores that belong to no single threat.
CLEAN, WORST_CASE, SPECIFICITY = "clean", "worst case", "specificity"
# The remedies that are no wrapper: a model on runs of letters in the place of whole words, and adversarial training.
LETTERS, AUGMENT = "letters", "augment"
_TRIAL_ROWS = 20


@dataclass(frozen=True, slots=True)
class ModelRecord:
    name: str
    digest: str
    tokenizer_digest: str | None
    in_memory: bool  # Whether a command could not name it.
    is_code: bool  # Whether a defended folder would store it as the name of a function.
    defended: bool  # Whether it has an undefended self to be compared with.
    randomised: bool
    labels_only: bool  # Whether it gives no scores.
    white_box: bool
    ignored_columns: list[str] = field(default_factory=list)  # The texts that its answer does not depend on.
    doubt: str | None = None  # Why it gets no verdict, whatever its scores.
    defenses: list[str] = field(default_factory=list)  # What each one does, in plain words, from the inside out.


@dataclass(frozen=True, slots=True)
class DecisionRecord:
    """How the model's scores become its answers."""

    labels: list[str] | None  # The classes of the results. A detector has two.
    classes: list[str] | None  # The model's own classes.
    detect: str | None
    thresholds: dict[str, float]
    multi_label: bool | None  # None if it is not, and nobody had to say so.
    no_answer: bool | None  # Whether a span reader may give no answer.
    answer_form: dict[str, str | int | bool] | None = None  # How a function's or a server's answers are read.


@dataclass(frozen=True, slots=True)
class DataRecord:
    name: str
    digest: str
    in_memory: bool
    rows: int
    columns: list[str]
    labelled: bool


@dataclass(frozen=True, slots=True)
class SampleRecord:
    seed: int
    examples: int
    other_examples: int  # The rows of other classes than a detector's.
    digest: str
    with_copies: bool = False  # Whether one row could be drawn several times, as before format 4.
    # The most examples and other examples that leave a defense enough rows of the data to learn from, if any do.
    with_room: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class LimitsRecord:
    max_queries: int | None
    max_seconds: float


@dataclass(frozen=True, slots=True)
class Study:
    """What a threat learned about the model on rows outside the sample. It is a result, and no part of the identity."""

    found: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # The same in sentences, for the report.
    gap: Reason | None = None  # Why it learned nothing, which leaves its examples undecided.
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Misses:
    """How often a threat's search has missed a text that would have broken an example."""

    share: float | None  # Of the breakable examples of our reference models. None if no such model was measured.
    remedy: str


@dataclass(frozen=True, slots=True)
class Advice:
    """What to do about a threat for which `defend auto` has no remedy."""

    text: str
    command: str = ""


@dataclass(frozen=True, slots=True)
class ThreatRecord:
    """All that the metrics and the reports know about a threat, and what the engine makes it again from."""

    version: int | str | None  # The user's own threat has a digest of what it does.
    description: str
    settings: dict[str, Any]
    searched: bool = True  # Otherwise it is what users do by accident, and its score a mean over random changes.
    is_recipe: bool = False
    certifies: bool = False
    files: dict[str, str] = field(default_factory=dict)  # The digests of the files that its settings name.
    remedies: list[str] = field(default_factory=list)  # Those that `defend auto` can try on this model.
    blind_attacks: list[str] = field(default_factory=list)  # Those that should add little after a gradient search.
    caveats: list[str] = field(default_factory=list)
    study: Study | None = None
    blames_words: bool = True  # Otherwise it changes a text as a whole, and no word of it is the cause.
    source: str | None = None  # Only for the user's own: its `file.py:name`, or empty if it was given as an object.
    gloss: str = ""  # What it does, for a reader who has no manual.
    kinds: dict[str, str] = field(default_factory=dict)  # Each kind of change in plain words.
    phrases: list[str] = field(default_factory=list)  # The sentences that it adds, if it has a list of them.
    misses: Misses | None = None
    advice: Advice | None = None

    def kind_in_words(self, kind: str) -> str:
        return self.kinds.get(kind) or kind.replace("-", " ").capitalize()

    @property
    def facts(self) -> Facts:
        """Another seed tries other texts, and does not change what a score means."""
        settings = {flag_of(name): value for name, value in self.settings.items() if name != "seed"}
        return {VERSION: self.version or NOT_RECORDED, **settings, "a file that an option names": self.files}


@dataclass(frozen=True, slots=True)
class Plan:
    version: str  # The release that began the run.
    command: Literal["check", "audit"]
    task: str
    language: str | None  # None if the texts' language is not one of ours. No example is attacked then.
    model: ModelRecord
    decision: DecisionRecord
    data: DataRecord
    sample: SampleRecord
    limits: LimitsRecord
    threats: dict[str, ThreatRecord]
    options: dict[str, Any]  # The keywords that the same test would be given again. They hold no key.
    notices: list[str]  # What was assumed about the inputs.
    settings: dict[str, object] = field(default_factory=dict)  # What else the task says decides the scores.

    @property
    def identity(self) -> Identity:
        decision = self.decision
        return Identity(
            release=self.version,
            options={
                "the command": self.command,
                "the task or --score": self.task,
                "whether the labels are used": self.data.labelled,
                "whether the language is supported": self.language is not None,
                **self.settings,
            },
            data={
                "--seed": self.sample.seed,
                "the number of examples": self.sample.examples,
                f"the {self.threat_noun}s": sorted(self.threats),
                "the data": self.data.digest,
                "the sample": self.sample.digest,
            },
            threats={name: threat.facts for name, threat in self.threats.items()},
            limits={"--max-queries": self.limits.max_queries, "--max-seconds": self.limits.max_seconds},
            model={
                "--detect": decision.detect,
                "--threshold": decision.thresholds,
                "--multi-label": decision.multi_label,
                "--no-answer": NOT_RECORDED if decision.no_answer is None else decision.no_answer,
                "the form of the answers": decision.answer_form or NOT_RECORDED,
                "the labels": decision.labels,
                "the model": self.model.digest,
                "the model's tokenizer": self.model.tokenizer_digest,
            },
        )

    @property
    def is_audit(self) -> bool:
        return self.command == "audit"

    @property
    def is_worth_attacking(self) -> bool:
        """A doubt about the model spares a large check its attacks. A small one is a trial, and an audit a study."""
        return not self.model.doubt or self.is_audit or self.sample.examples <= _TRIAL_ROWS

    @property
    def threat_noun(self) -> str:
        return "attack" if self.is_audit else "threat"

    @property
    def task_rules(self) -> Task:
        return TASKS[self.task]

    @property
    def labels(self) -> list[str] | None:
        return self.decision.labels

    @property
    def abstain_class(self) -> int | None:
        return abstain_class(self.labels)

    @property
    def score_name(self) -> str:
        """Without labels, a score is how often the prediction stays the same."""
        return self.task_rules.score_title(self.settings) if self.data.labelled else "Stability"

    @property
    def score_names(self) -> list[str]:
        """The scores that each example of the sample has a share in."""
        clean = [CLEAN] if self.data.labelled else []
        return [*clean, *self.threats, WORST_CASE] if self.is_audit else [*clean, *self.threats]

    @property
    def headline(self) -> str:
        """The score that a bare `--fail-under` is for."""
        if self.is_audit:
            return WORST_CASE
        if self.task_rules.headline_threat in self.threats:
            return self.task_rules.headline_threat
        return min(self.threats, key=lambda name: not self.threats[name].searched)
