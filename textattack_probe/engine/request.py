"""What a user asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import EFFORTS, STANDARD
from textattack_probe.utils.validation import as_list, check_choice, check_count, check_positive

REFERENCE_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SAMPLE_SIZE = 200
AUDIT_QUERIES, AUDIT_SECONDS = 2000, 120
# A threat sets its own effort. This only ends the wait for a model that hangs.
CHECK_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Request:
    """`model` and `data` are names or the things themselves. `data_options` holds the keywords of `read_rows`."""

    model: Any
    data: Any
    data_options: Mapping[str, Any]
    size: int = SAMPLE_SIZE
    seed: int = 0
    language: str | None = "en"  # None lets a check tell it from the texts
    max_queries: int | None = AUDIT_QUERIES
    max_seconds: float = AUDIT_SECONDS
    threshold: Any = None
    detect: str | int | None = None
    no_answer: bool | None = None
    model_options: Mapping[str, Any] = field(default_factory=dict)  # further keywords of `load_victim`
    keep: Sequence[str] = ()
    padding: Any = None  # `data`, or what `AddPadding` takes
    effort: str | None = None

    @property
    def multi_label(self) -> bool | None:
        """It is about the model as well as the data."""
        told: bool | None = self.data_options.get("multi_label")
        return told

    def __post_init__(self) -> None:
        check_count("n", self.size)
        check_choice("--effort", self.effort or STANDARD, EFFORTS)
        check_count("seed", self.seed, 0)
        check_count("--max-queries", self.max_queries, 2, optional=True)
        check_positive("--max-seconds", self.max_seconds)


@dataclass(frozen=True, slots=True)
class Cluster:
    """Where to run, and how much at once. Without `workers` or an `address`, in this process."""

    workers: int | None = None
    address: str | None = None
    concurrency: int | None = None
    max_requests: int | None = None

    def __post_init__(self) -> None:
        check_count("workers", self.workers, optional=True)
        check_count("--concurrency", self.concurrency, optional=True)
        check_count("--max-requests", self.max_requests, optional=True)
        if self.needs_ray and (self.concurrency or 1) > 1:
            raise ProbeError(
                "--concurrency is for one process, and Ray's workers take one example each. Give one of them."
            )

    @property
    def needs_ray(self) -> bool:
        return bool(self.address) or (self.workers or 1) > 1


def data_options(
    text_column: str | Sequence[str] | None = None,
    label_column: str | Sequence[str] | None = None,
    labels: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
    header: bool | None = None,
    label_threshold: float | None = None,
    multi_label: bool | None = None,
) -> dict[str, Any]:
    """The flags about the data, as the keywords of `load_dataset`."""
    return {
        "text_columns": as_list(text_column),
        "label_column": as_list(label_column),
        "labels": split_labels(labels),
        "encoding": encoding,
        "sheet": sheet,
        "split": split,
        "header": header,
        "label_threshold": label_threshold,
        "multi_label": multi_label,
    }


def split_labels(labels: str | Sequence[str] | None) -> list[str] | None:
    if isinstance(labels, str):
        return [label.strip() for label in labels.split(",")]
    if isinstance(labels, set | frozenset):
        raise ProbeError("labels must be a list in the model's class order, and a set has no order.")
    return None if labels is None else [str(label) for label in labels]
