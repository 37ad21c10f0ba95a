"""The steps of `train`, in order."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import transformers

from textattack_probe.audit.digests import data_digest
from textattack_probe.cli.workspace import is_finished, working
from textattack_probe.datasets import load_dataset
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.defenses.folders import FORMAT_VERSION
from textattack_probe.defenses.training import Schedule, fine_tune
from textattack_probe.errors import ProbeError
from textattack_probe.models.pretrained import loading
from textattack_probe.report.terminal import say
from textattack_probe.task_names import CLASSIFICATION
from textattack_probe.utils.files import replacing
from textattack_probe.victims.network import window_of

_RECORD = "training.json"


def run_train(
    name: str, data: str, reading: Mapping[str, Any], folder: Path, epochs: float, learning_rate: float, seed: int
) -> None:
    dataset = load_dataset(data, **reading)
    labels = _classes(dataset, data)
    request = {"model": name, "data": data_digest(dataset.examples), "labels": labels}
    settings = request | {"epochs": epochs, "learning_rate": learning_rate, "seed": seed}
    if is_finished(folder, _RECORD, settings):
        say(f"{folder} already holds this model.")
        return
    model, tokenizer = _with_new_head(name, labels, seed)
    cut = {"truncation": True, "max_length": window_of(model, tokenizer)}
    rows = [{**tokenizer(*example.texts, **cut), "labels": int(example.truth)} for example in dataset.examples]
    with working(folder, settings) as work:
        fine_tune(model, rows, Schedule(work, epochs, learning_rate, seed))
        for part in (model, tokenizer):
            part.save_pretrained(work / "model")
        # Nothing loads the folder until config.json is there.
        for path in sorted((work / "model").iterdir(), key=lambda path: path.name == "config.json"):
            path.replace(folder / path.name)
        with replacing(folder / _RECORD) as file:
            json.dump({"format_version": FORMAT_VERSION, "request": settings}, file, indent=1)
    say(f"Wrote {folder}. Audit it on other data than it was trained on: textattack-probe audit {folder} DATA")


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
