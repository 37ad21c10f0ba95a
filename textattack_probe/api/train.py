"""The steps of `train`, in order."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import transformers

from textattack_probe.audit.metrics.intervals import Estimate, mean_score
from textattack_probe.audit.sampling import draw_sample
from textattack_probe.audit.storage.digests import data_digest
from textattack_probe.audit.storage.store import locked
from textattack_probe.audit.storage.workspace import is_finished, working
from textattack_probe.datasets import load_dataset
from textattack_probe.datasets.examples import Example, ProbeDataset
from textattack_probe.defenses.folders import FORMAT_VERSION, UNFINISHED
from textattack_probe.defenses.training import Schedule, fine_tune
from textattack_probe.errors import ProbeError
from textattack_probe.models.pretrained import loading
from textattack_probe.task_names import CLASSIFICATION
from textattack_probe.utils.files import read_versioned, replacing
from textattack_probe.victims.network import window_of
from textattack_probe.victims.transformer import TransformerClassifier

_RECORD = "training.json"
_MOST_HELD_OUT = 1000
# Smaller data cannot spare any row, so a second model is trained on all of it.
_ENOUGH_ROWS = 200


@dataclass(frozen=True, slots=True)
class HeldOut:
    """`majority` is the accuracy on those rows of always giving their commonest label."""

    accuracy: Estimate
    majority: float
    retrained_on_all: bool

    @property
    def learned_nothing(self) -> bool:
        return self.accuracy.low <= self.majority


@dataclass(frozen=True, slots=True)
class Trained:
    held_out: HeldOut | None
    already_there: bool


def train(name: str, data: str, data_options: Mapping[str, Any], schedule: Schedule, hold_out: float) -> Trained:
    """Fine-tune a classifier into the folder `schedule.work`."""
    with locked(folder := schedule.work):
        dataset = load_dataset(data, **data_options)
        labels = _classes(dataset, data)
        settings: dict[str, Any] = {"model": name, "data": data_digest(dataset.examples), "labels": labels}
        settings |= {"epochs": schedule.epochs, "learning_rate": schedule.learning_rate, "seed": schedule.seed}
        if is_finished(folder, _RECORD, settings, {"hold_out": hold_out}):
            stored = read_versioned(folder / _RECORD, FORMAT_VERSION).get("held_out")
            return Trained(stored and HeldOut(**stored | {"accuracy": Estimate(**stored["accuracy"])}), True)
        if _was_begun_on_all_rows(folder):
            hold_out = 0
        else:
            settings["hold_out"] = hold_out
        model, tokenizer = _with_new_head(name, labels, schedule.seed)
        with working(folder, settings) as work:
            training, held = _split(dataset.examples, hold_out, schedule.seed)
            _fit(model, tokenizer, training, replace(schedule, work=work))
            held_out = _measure(model, tokenizer, training, held)
            if held_out and held_out.retrained_on_all:
                model, tokenizer = _with_new_head(name, labels, schedule.seed)
                _fit(model, tokenizer, dataset.examples, replace(schedule, work=work / "all rows"))
            _save(model, tokenizer, work, folder)
            with replacing(folder / _RECORD) as file:
                record = {"request": settings, "held_out": held_out and asdict(held_out)}
                json.dump({"format_version": FORMAT_VERSION, **record}, file, indent=1)
    return Trained(held_out, False)


def _was_begun_on_all_rows(folder: Path) -> bool:
    """Release 0.1.0 held nothing out, and its checkpoints can only go on in that way."""
    begun = folder / UNFINISHED / "request.json"
    return begun.exists() and "hold_out" not in read_versioned(begun, FORMAT_VERSION)["request"]


def _split(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """A text's repeats are held out with it, and every class keeps a row to train on."""
    drawn = draw_sample(examples, len(examples), seed)
    kept = {example.truth: example.texts for example in drawn}.values()
    size = min(_MOST_HELD_OUT, max(1, round(share * len(examples)))) if share else 0
    held = {example.texts for example in drawn[:size]} - set(kept)
    return [one for one in examples if one.texts not in held], [one for one in examples if one.texts in held]


def _fit(model: Any, tokenizer: Any, examples: Sequence[Example], schedule: Schedule) -> None:
    cut = {"truncation": True, "max_length": window_of(model, tokenizer)}
    fine_tune(model, [{**tokenizer(*one.texts, **cut), "labels": int(one.truth)} for one in examples], schedule)


def _measure(model: Any, tokenizer: Any, training: Sequence[Example], held: Sequence[Example]) -> HeldOut | None:
    if not held:
        return None
    answers = TransformerClassifier(model, tokenizer)([example.texts for example in held]).argmax(1).tolist()
    accuracy = mean_score([answer == example.truth for answer, example in zip(answers, held, strict=True)])
    assert accuracy
    majority = max(Counter(example.truth for example in held).values()) / len(held)
    return HeldOut(accuracy, majority, len(training) + len(held) < _ENOUGH_ROWS)


def _save(model: Any, tokenizer: Any, work: Path, folder: Path) -> None:
    for part in (model, tokenizer):
        part.save_pretrained(work / "model")
    # Nothing loads the folder until config.json is there.
    for path in sorted((work / "model").iterdir(), key=lambda path: path.name == "config.json"):
        path.replace(folder / path.name)


def _classes(dataset: ProbeDataset, data: str) -> list[str]:
    if dataset.task != CLASSIFICATION:
        raise ProbeError(f"{data} holds questions, and train makes classifiers. For a reader, use defend augment.")
    used = sorted({int(example.truth) for example in dataset.examples})
    if len(used) < 2:
        raise ProbeError(f"{data} has only one label, and a classifier needs two or more.")
    if not dataset.label_names and used != list(range(len(used))):
        raise ProbeError(f"{data} does not number its labels from 0 without gaps. List them with --labels.")
    names: list[str] = dataset.label_names or list(map(str, used))
    return names


def _with_new_head(name: str, labels: list[str], seed: int) -> tuple[Any, Any]:
    transformers.set_seed(seed)
    with loading(name):
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name,
            id2label=dict(enumerate(labels)),
            label2id={label: number for number, label in enumerate(labels)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
        )
        return model, transformers.AutoTokenizer.from_pretrained(name)
