"""The steps of `train`, in order."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import transformers

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.folders import FORMAT_VERSION, UNFINISHED
from textattack_probe.defenses.training.trainer import Schedule, fine_tune, target_for
from textattack_probe.engine.digests import data_digest
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.errors import ProbeError
from textattack_probe.metrics.intervals import Estimate, mean_score
from textattack_probe.models.checkpoints import load_config, load_tokenizer, load_weights
from textattack_probe.runs.store import locked
from textattack_probe.runs.workspace import is_finished, working
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import CLASSIFICATION, MULTI_LABEL
from textattack_probe.text.labels import LabelSet
from textattack_probe.utils.files import read_versioned, replacing
from textattack_probe.victims.local.network import accepted, window_of
from textattack_probe.victims.local.transformer import TransformerClassifier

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


def train(name: str, dataset: Rows, schedule: Schedule, hold_out: float, multi_label: bool | None) -> Trained:
    """Fine-tune a classifier into the folder `schedule.work`."""
    with locked(folder := schedule.work):
        examples, labels = _examples_and_classes(dataset, multi_label)
        sets = isinstance(examples[0].truth, LabelSet)
        settings: dict[str, Any] = {"model": name, "data": data_digest(examples), "labels": labels}
        settings |= {"epochs": schedule.epochs, "learning_rate": schedule.learning_rate, "seed": schedule.seed}
        if is_finished(folder, _RECORD, settings, {"hold_out": hold_out}):
            stored = read_versioned(folder / _RECORD, FORMAT_VERSION).get("held_out")
            return Trained(stored and HeldOut(**stored | {"accuracy": Estimate(**stored["accuracy"])}), True)
        if _was_begun_on_all_rows(folder):
            hold_out = 0
        else:
            settings["hold_out"] = hold_out
        model, tokenizer = _with_new_head(name, labels, schedule.seed, multi_label=sets)
        with working(folder, settings) as work:
            training, held = _split(examples, hold_out, schedule.seed)
            _fit(model, tokenizer, training, replace(schedule, work=work))
            held_out = _measure(model, tokenizer, training, held)
            if held_out and held_out.retrained_on_all:
                model, tokenizer = _with_new_head(name, labels, schedule.seed, multi_label=sets)
                _fit(model, tokenizer, examples, replace(schedule, work=work / "all rows"))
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
    targets = (target_for(one.truth, model.config.num_labels) for one in examples)
    inputs = (accepted(model, tokenizer(*one.texts, **cut)) for one in examples)
    fine_tune(model, [{**row, "labels": target} for row, target in zip(inputs, targets, strict=True)], schedule)


def _measure(model: Any, tokenizer: Any, training: Sequence[Example], held: Sequence[Example]) -> HeldOut | None:
    if not held:
        return None
    victim = TransformerClassifier(model, tokenizer)
    task, rows = TASKS[MULTI_LABEL if victim.multi_label else CLASSIFICATION], victim([one.texts for one in held])
    accuracy = mean_score([task.grade(task.predict(row), one.truth)[0] for row, one in zip(rows, held, strict=True)])
    assert accuracy
    majority = max(Counter(example.truth for example in held).values()) / len(held)
    return HeldOut(accuracy, majority, len(training) + len(held) < _ENOUGH_ROWS)


def _save(model: Any, tokenizer: Any, work: Path, folder: Path) -> None:
    for part in (model, tokenizer):
        part.save_pretrained(work / "model")
    # Nothing loads the folder until config.json is there.
    for path in sorted((work / "model").iterdir(), key=lambda path: path.name == "config.json"):
        path.replace(folder / path.name)


def _examples_and_classes(dataset: Rows, multi_label: bool | None) -> tuple[list[Example], list[str]]:
    if dataset.task != CLASSIFICATION:
        raise ProbeError(
            f"{dataset.name} holds questions, and train makes classifiers. For a reader, use defend augment."
        )
    examples, names, first = list(dataset.examples), dataset.label_names, dataset.truths[0]
    if len(dataset.truths) < 2:
        raise ProbeError(f"{dataset.name} has only one label, and a classifier needs two or more.")
    if isinstance(first, LabelSet):
        names = list(first.names)
        if len(names) == 1:  # One label is there or not, which makes two classes.
            return [replace(one, truth=int(one.truth)) for one in examples], [f"not {names[0]}", names[0]]
        if multi_label is False:
            return [replace(one, truth=one.truth.class_in(names)) for one in examples], names
        return examples, names
    used = sorted(map(int, dataset.truths))
    if not names and used != list(range(len(used))):
        raise ProbeError(f"{dataset.name} does not number its labels from 0 without gaps. List them with --labels.")
    return examples, names or list(map(str, used))


def _with_new_head(name: str, labels: list[str], seed: int, *, multi_label: bool) -> tuple[Any, Any]:
    transformers.set_seed(seed)
    config = load_config(name)
    config.id2label, config.label2id = dict(enumerate(labels)), {label: number for number, label in enumerate(labels)}
    config.problem_type = "multi_label_classification" if multi_label else "single_label_classification"
    model, _ = load_weights("AutoModelForSequenceClassification", name, config, ignore_mismatched_sizes=True)
    return model, load_tokenizer(name)
