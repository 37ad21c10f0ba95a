"""Every option, declared once. The flags, the TOML keys, the keywords and the suggested commands derive from these.

The help is shown for both the flag and the keyword. `--help` imports this file, so it imports nothing heavy.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from typing import Annotated

from textattack_probe.errors import ProbeError
from textattack_probe.tasks import MODEL_TASKS
from textattack_probe.tasks.names import CONTAINS, F1
from textattack_probe.tasks.retrieval import RetrievalOptions
from textattack_probe.utils.declarations import Option, Options
from textattack_probe.utils.validation import (
    check_choice,
    check_count,
    check_flag,
    check_positive,
    check_share,
    check_text,
)

Folder = str | PathLike[str]
Names = str | Sequence[str] | None
Numbers = float | str | Sequence[float | str] | Mapping[str, float] | None
QUICK, STANDARD, THOROUGH = EFFORTS = ("quick", "standard", "thorough")
SAMPLE_SIZE = 200
EXTRA_FALSE_ALARMS, MINUTES = 0.005, 15
REFERENCE_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def _check_seed(flag: str, value: int) -> None:
    check_count(flag, value, 0)
    if value >= 2**32:
        raise ProbeError(f"{flag} must be below {2**32}, not {value}.")


def _check_order(flag: str, value: object) -> None:
    if isinstance(value, set | frozenset):
        raise ProbeError("labels must be a list in the model's class order, and a set has no order.")


def _check_cut(flag: str, value: float) -> None:
    check_share(flag, value)
    if not value:
        raise ProbeError(f"{flag} must be above 0, or every row has every label.")


def _check_part(most: float, flag: str, value: float) -> None:
    if not 0 <= value <= most:
        raise ProbeError(f"{flag} must be a share from 0 to {most} (0.05 is 5%), not {value}.")


_MODEL = Option(
    "A hub name, a folder, a skops or joblib file, module:name, file.py:name, a URL or openai:NAME. From Python, also "
    "the object itself.",
    is_path=True,
)
_TRAIN = Option("The training data: a file or a hub data set. From Python, also the rows themselves.")
_OUT = Option("The folder to write.", metavar="DIR")
_N = partial(Option, check=check_count, flags=("-n", "--num-examples"))
_SEED = Option("Decides every random choice. By default 0.", _check_seed)
_LANGUAGE = Option("The texts' language, as a code such as en, de or fr.")
_CONCURRENCY = Option("Examples in flight, which share batches. For a server, requests at once.", check_count)
_MAX_QUERIES = Option(
    "The most for one threat or attack on an example. What it cuts is undecided.", partial(check_count, minimum=2)
)
_MAX_SECONDS = Option("The longest time for the same.", check_positive)
_THRESHOLD = Option("The probability from which the deployed model gives a label.", metavar="P|LABEL=P")
_TEXT_COLUMNS = Option("The text's column, or the two of a pair.")
_BLUR = Option("Open the report with its texts blurred, for abusive data.")
_FORCE = Option("Replace a file that this command did not write.")
_RUNS = Option("Folders that check or audit wrote.", metavar="RUN...")


@dataclass(frozen=True, kw_only=True)
class ClassOptions(Options):
    """These are about the model as well as the data."""

    labels: Annotated[
        Names,
        Option(
            "The data's labels in the model's class order. For a tagger, TYPE=ITS_NAME.",
            _check_order,
            "A,B,...",
            with_commas=True,
        ),
    ] = None
    multi_label: Annotated[
        bool | None, Option("Whether each label has a score of its own, if that cannot be told.", off="--single-label")
    ] = None

    @property
    def label_list(self) -> list[str] | None:
        if isinstance(self.labels, str):
            return [label.strip() for label in self.labels.split(",")]
        return None if self.labels is None else [str(label) for label in self.labels]


@dataclass(frozen=True, kw_only=True)
class TaskOptions(RetrievalOptions):
    """A task that has options of its own declares them in its package, as a group that this one inherits from."""

    task: Annotated[
        str | None,
        Option(
            f"One of {', '.join(MODEL_TASKS)}. The data, a checkpoint or a template mostly tells it, and otherwise a "
            "function is taken for a classifier.",
            partial(check_choice, choices=tuple(MODEL_TASKS)),
        ),
    ] = None

    @property
    def named_task(self) -> str | None:
        """The task that `--task` names, or else the one that a given option belongs to."""
        given = self.given(TaskOptions)
        return self.task or next((name for name, task in MODEL_TASKS.items() if given.keys() & task.options), None)


@dataclass(frozen=True, kw_only=True)
class TableOptions(ClassOptions):
    label_column: Annotated[Names, Option("The label's column, or one for each label.")] = None
    label_threshold: Annotated[
        float | None,
        Option("In a column of scores, the lowest that counts as the label. By default 0.5.", _check_cut, "P"),
    ] = None
    header: Annotated[
        bool | None,
        Option("Whether the first row names the columns, if that cannot be told.", check_flag, off="--no-header"),
    ] = None
    encoding: Annotated[str | None, Option("The data file's encoding.")] = None
    sheet: Annotated[str | None, Option("The workbook's sheet.")] = None
    split: Annotated[str | None, Option("The hub data set's split. By default validation, or else test.")] = None


@dataclass(frozen=True, kw_only=True)
class DataOptions(TableOptions):
    text_column: Annotated[Names, _TEXT_COLUMNS] = None


@dataclass(frozen=True, kw_only=True)
class DatasetOptions(TaskOptions, TableOptions):
    path_or_name: Annotated[
        object, Option("A file, a bundled sample, a hub data set as `name` or `name:subset`, or the rows themselves.")
    ] = field(kw_only=False)
    text_columns: Annotated[Names, _TEXT_COLUMNS] = None


@dataclass(frozen=True, kw_only=True)
class RuntimeOptions(Options):
    trust_code: Annotated[bool, Option("Run code that comes with the model, a pickle's too.", check_flag)] = False
    device: Annotated[str | None, Option("Such as cpu, cuda or mps. By default the best that there is.")] = None


@dataclass(frozen=True, kw_only=True)
class ModelOptions(ClassOptions, RuntimeOptions):
    threshold: Annotated[Numbers, _THRESHOLD] = None
    answers: Annotated[
        str | None,
        Option(
            "What a function's or a server's scores are, if that cannot be told: probabilities, percentages or logits. "
            "With labels, its label counts whatever the score.",
            partial(check_choice, choices=("probabilities", "percentages", "logits", "labels")),
        ),
    ] = None
    no_answer: Annotated[
        bool | None, Option("Whether a reader may give no answer. By default that is guessed.", off="--must-answer")
    ] = None


@dataclass(frozen=True, kw_only=True)
class EndpointOptions(Options):
    """These say how to ask a server or a prompted model. docs/endpoints.md explains them."""

    prompt: Annotated[
        Folder | None,
        Option(
            "A language model's prompt, with {text}, or {question} and {context}.",
            check_text,
            "TEXT|FILE",
            is_path=True,
        ),
    ] = None
    system_prompt: Annotated[str | None, Option("The system message before it.", check_text, "TEXT")] = None
    max_new_tokens: Annotated[int | None, Option("The longest reply. By default 64.", check_count)] = None
    score: Annotated[
        str | None,
        Option(
            "How to score a reader: f1, or contains, which is the default with a prompt.",
            partial(check_choice, choices=(F1, CONTAINS)),
        ),
    ] = None
    base_url: Annotated[str | None, Option("The server of openai:NAME, usually ending in /v1.", check_text, "URL")] = (
        None
    )
    body: Annotated[
        object, Option('The request. By default {"inputs": ["{text}", "..."]}, which is a batch.', metavar="JSON")
    ] = None
    answer_path: Annotated[str | None, Option("Where the answers are in the reply.", check_text, "JMESPATH")] = None
    api_key_env: Annotated[str | None, Option("The environment variable that holds the key.", check_text, "NAME")] = (
        None
    )
    api_key_header: Annotated[str | None, Option("The key's header, if it is no bearer token.", check_text, "NAME")] = (
        None
    )
    batch_size: Annotated[int | None, Option("The most texts in a request. By default 32.", check_count)] = None
    timeout: Annotated[float | None, Option("The seconds for one request. By default 60.", check_positive)] = None
    rate: Annotated[float | None, Option("The most requests a second.", check_positive)] = None


@dataclass(frozen=True, kw_only=True)
class WorkerOptions(Options):
    workers: Annotated[int | None, Option("Processes to attack with on Ray, each with its own model.", check_count)] = (
        None
    )
    ray_address: Annotated[str | None, Option("A running Ray cluster to use.")] = None

    @property
    def needs_ray(self) -> bool:
        return bool(self.ray_address) or (self.workers or 1) > 1


@dataclass(frozen=True, kw_only=True)
class Limits(WorkerOptions):
    """A threat sets its own effort, so by default these only end the wait for a model that hangs."""

    max_queries: Annotated[int | None, _MAX_QUERIES] = None
    max_seconds: Annotated[float, _MAX_SECONDS] = 600
    max_requests: Annotated[
        int | None, Option("The most requests that a server gets. What it cuts is undecided.", check_count)
    ] = None
    concurrency: Annotated[int | None, _CONCURRENCY] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.needs_ray and (self.concurrency or 1) > 1:
            raise ProbeError(
                "--concurrency is for one process, and Ray's workers take one example each. Give one of them."
            )


@dataclass(frozen=True, kw_only=True)
class ThreatOptions(Options):
    """Each of these belongs to the threats that name it in their `options`."""

    effort: Annotated[
        str | None,
        Option(
            "typos: how hard to search. quick, standard, or thorough, which tries every single typo.",
            partial(check_choice, choices=EFFORTS),
        ),
    ] = None
    padding: Annotated[
        object,
        Option("padding: the sentences, or `data` for a detector's other rows.", metavar="FILE|data", is_path=True),
    ] = None
    writer: Annotated[
        Folder | None,
        Option(
            "rephrase: a language model that adds paraphrases. A hub name, a folder, openai:NAME or a URL, with any "
            "^options.",
            check_text,
            "MODEL",
            is_path=True,
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class DefenseOptions(Options):
    """Each of these belongs to the defenses that name it in their `options`."""

    abstain: Annotated[bool, Option("restore: decline when plausible readings disagree.")] = False
    fine_tune: Annotated[bool, Option("restore: train the model on what still gets through.")] = False
    masked_lm: Annotated[
        str | None, Option("restore: the model that judges doubtful words in context.", metavar="NAME|none")
    ] = None
    distractors: Annotated[
        int | None, Option("augment: train a reader on passages with up to so many distractors.", check_count)
    ] = None
    context: Annotated[bool, Option("explicit: use the context, and abstain when readings disagree.")] = False
    siamese: Annotated[bool, Option("explicit: train the paper's encoder, in place of edit distance.")] = False
    encoder: Annotated[str | None, Option("explicit: match words with this sentence-transformers model.")] = None
    attack: Annotated[Names, Option("abstain, augment: the recipe to train against.", metavar="NAME")] = None
    from_run: Annotated[
        Folder | None,
        Option("auto: the check to answer. abstain, augment: take the texts from a run on TRAIN.", metavar="RUN"),
    ] = None
    minutes: Annotated[
        float | None,
        Option(f"auto: use as many rows as fit into about this time. By default {MINUTES}.", check_positive),
    ] = None
    calibrate_on: Annotated[
        object,
        Option("Calibrate on these rows, which the model has not seen.", metavar="DATA"),
    ] = None
    detect: Annotated[
        str | int | None, Option("normalize, restore, windows: the class that the model flags.", metavar="CLASS")
    ] = None
    threshold: Annotated[Numbers, _THRESHOLD] = None
    extra_false_alarms: Annotated[
        float | None,
        Option(
            "normalize, restore, windows: the share of harmless texts that it may add to the alarms. For normalize "
            "without --detect, of clean texts that it may take for tampered with. By default 0.005.",
            check_share,
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class LoadOptions(TaskOptions, ModelOptions, EndpointOptions):
    name_or_folder: Annotated[object, _MODEL] = field(kw_only=False)
    concurrency: Annotated[int | None, _CONCURRENCY] = None


@dataclass(frozen=True, kw_only=True)
class RunOptions(TaskOptions, Limits, DataOptions, ModelOptions, EndpointOptions):
    """`check` and `audit` share these."""

    model: Annotated[object, _MODEL] = field(kw_only=False)
    data: Annotated[
        object,
        Option("A data file, a hub data set or, from Python, the rows. By default a bundled sample.", is_path=True),
    ] = field(default=None, kw_only=False)
    out: Annotated[
        Folder | None,
        Option(
            "The run's folder. By default under probe-runs, and from Python a temporary one.", None, "DIR", is_path=True
        ),
    ] = None
    n: Annotated[int | None, _N(f"Rows to sample at random. By default {SAMPLE_SIZE}.")] = None
    seed: Annotated[int | None, _SEED] = None
    language: Annotated[str | None, _LANGUAGE] = None
    keep: Annotated[Names, Option("A word or a regular expression that no attack may edit.", metavar="PATTERN")] = None
    fail_under: Annotated[
        Numbers,
        Option(
            "The lowest score that passes, as 0.4 or 40. X alone is for the task's main threat or an audit's worst "
            "case, and all=X for every threat.",
            metavar="X|THREAT=X",
        ),
    ] = None
    blur: Annotated[bool, _BLUR] = False


@dataclass(frozen=True, kw_only=True)
class CheckOptions(RunOptions, ThreatOptions):
    threats: Annotated[
        str | Callable[[str], object] | Sequence[object] | None,
        Option(
            "A threat of docs/threats.md, such as typos:2 or rewrite, or your own function as file.py:name. From "
            "Python, also the function or a Threat. By default the standard ones.",
            metavar="NAME",
            flags=("--threat",),
        ),
    ] = None
    detect: Annotated[
        str | int | None,
        Option("Score the recall of this class or type of entity, beside the false alarms.", metavar="CLASS"),
    ] = None
    other_rows: Annotated[
        int | None,
        Option(
            "The rows of other classes for the false alarms. By default up to 1,000, or -n if that is more.",
            check_count,
        ),
    ] = None
    hard_negatives: Annotated[
        object,
        Option(
            "Harmless texts that look like that class. Their false alarms are given apart.",
            metavar="FILE",
            is_path=True,
        ),
    ] = None
    baseline: Annotated[
        Folder | None,
        Option("Test an earlier check's rows, and fail on a drop beyond noise.", None, "RUN", is_path=True),
    ] = None
    stop_early: Annotated[bool, Option("End the check once a sequential test has decided --fail-under.")] = False
    stratify: Annotated[bool, Option("Sample every class, each in its share.")] = False
    unlabelled: Annotated[bool, Option("Ignore any labels, and score how often the prediction stays the same.")] = False

    @property
    def threat_list(self) -> list[object]:
        if isinstance(self.threats, Iterable) and not isinstance(self.threats, str):
            return list(self.threats)
        return [] if self.threats is None else [self.threats]

    def __post_init__(self) -> None:
        super().__post_init__()
        conflicts = self.baseline is not None or self.stratify or self.needs_ray
        if self.stop_early and (conflicts or "fail_under" not in self.given()):
            raise ProbeError("--stop-early needs --fail-under, and does not work with --baseline, --stratify or Ray.")


@dataclass(frozen=True, kw_only=True)
class AuditOptions(RunOptions):
    attack: Annotated[Names, Option("A recipe, with any ^options, in place of the preset.", metavar="NAME")] = None
    language: Annotated[str, _LANGUAGE] = "en"
    max_queries: Annotated[int, _MAX_QUERIES] = 2000
    max_seconds: Annotated[float, _MAX_SECONDS] = 120


@dataclass(frozen=True, kw_only=True)
class DefendOptions(DefenseOptions, WorkerOptions, DataOptions, ModelOptions):
    kind: Annotated[
        str,
        Option(
            "auto chooses and stacks the others. normalize reads a text in a canonical form, restore undoes typos and "
            "disguises, windows reads a text in pieces, rerank removes a reader's distractors, and augment trains on "
            "attacks. explicit and abstain are BERT Probe's."
        ),
    ] = field(kw_only=False)
    model: Annotated[object, _MODEL] = field(kw_only=False)
    train: Annotated[object, _TRAIN] = field(kw_only=False)
    out: Annotated[Folder, _OUT]
    n: Annotated[int, _N("Rows to train on, or for a detector to calibrate on.")] = 2000
    max_abstention: Annotated[
        float | None,
        Option(
            "The share of clean texts that it may decline. By default 0.05, and 0.03 for restore.",
            partial(_check_part, 0.999),
        ),
    ] = None
    epochs: Annotated[float | None, Option("By default 2 for a classifier and 1 for a reader.", check_positive)] = None
    learning_rate: Annotated[float | None, Option("By default 3e-5, and 2e-5 for a reader.", check_positive)] = None
    seed: Annotated[int, _SEED] = 0
    language: Annotated[str, _LANGUAGE] = "en"


@dataclass(frozen=True, kw_only=True)
class TrainOptions(DataOptions, RuntimeOptions):
    model: Annotated[str, Option("A pretrained model: a hub name or a folder.")] = field(kw_only=False)
    train: Annotated[object, _TRAIN] = field(kw_only=False)
    out: Annotated[Folder, _OUT]
    epochs: Annotated[float, Option("Passes over the training rows.", check_positive)] = 3
    learning_rate: Annotated[float, Option("The learning rate at its peak.", check_positive)] = 3e-5
    hold_out: Annotated[
        float, Option("The share of rows, up to 1,000, to measure it on.", partial(_check_part, 0.5))
    ] = 0.1
    seed: Annotated[int, _SEED] = 0


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Options):
    runs: Annotated[Sequence[str], _RUNS] = field(kw_only=False)
    out: Annotated[str | None, Option("The page. By default RUN/report.html, or comparison.html.")] = None
    review: Annotated[str | None, Option("People's verdicts on the successes. By default RUN/review.csv.")] = None
    blur: Annotated[bool, _BLUR] = False
    force: Annotated[bool, _FORCE] = False


@dataclass(frozen=True, kw_only=True)
class TransferOptions(ModelOptions, EndpointOptions):
    runs: Annotated[Sequence[str], _RUNS] = field(kw_only=False)
    model: Annotated[Sequence[str], _MODEL]


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    run: Annotated[str, Option("A folder that check or audit wrote, or for a wheel one that defend wrote.")] = field(
        kw_only=False
    )
    format: Annotated[
        str,
        Option(
            "squad, csv, jsonl, review, pytest or wheel.",
            partial(check_choice, choices=("squad", "csv", "jsonl", "review", "pytest", "wheel")),
        ),
    ]
    out: Annotated[str | None, Option("The file, or a wheel's folder. By default a file in RUN, or dist.")] = None
    function: Annotated[
        str | None,
        Option("For pytest, the function to test. By default the run's model, if it is one.", metavar="MODULE:NAME"),
    ] = None
    name: Annotated[str | None, Option("What a wheel is imported as, such as spam_guard.")] = None
    with_language_model: Annotated[bool, Option("Let a wheel need PyTorch, if restore uses a language model.")] = False
    trust_code: Annotated[bool, Option("For a wheel, run a model's code if it must be asked for scores.")] = False
    successes_only: Annotated[bool, Option("Leave out the attempts that failed.")] = False
    force: Annotated[bool, _FORCE] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.function is not None and self.format != "pytest":
            raise ProbeError("--function is for --format pytest.")
