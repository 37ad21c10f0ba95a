"""The steps of `train`, in order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import transformers
from transformers import PreTrainedModel as Model
from transformers import PreTrainedTokenizerBase as Tokenizer

from textattack_probe import __version__
from textattack_probe.datasets.load import read_data
from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.training.trainer import Schedule, fine_tune, target_for
from textattack_probe.engine.digests import data_digest
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.errors import ProbeError
from textattack_probe.metrics.intervals import Estimate, mean_score
from textattack_probe.models import runtime
from textattack_probe.models.checkpoints import load_config, load_tokenizer, load_weights
from textattack_probe.options import TrainOptions
from textattack_probe.report.terminal import say, warn
from textattack_probe.report.wording import with_interval
from textattack_probe.runs import migrations
from textattack_probe.runs.formats import read_record, write_record
from textattack_probe.runs.identity import NOT_RECORDED, Identity
from textattack_probe.runs.store import locked
from textattack_probe.runs.workspace import is_finished, working
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import CLASSIFICATION, MULTI_LABEL
from textattack_probe.text.labels import LabelSet
from textattack_probe.utils.declarations import flag_of
from textattack_probe.utils.digests import digest, file_digest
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


@dataclass(frozen=True, slots=True)
class _Training:
    """`training.json`."""

    identity: Identity
    held_out: HeldOut | None = None


def train(options: TrainOptions) -> None:
    """Fine-tune a classifier into the folder `out`, and say how well it does."""
    folder = Path(options.out).expanduser()
    with locked(folder), runtime.using(options.trust_code, options.device):
        examples, labels = _examples_and_classes(read_data(options.train, options), options.multi_label)
        given = {flag_of(name): getattr(options, name) for name in ("epochs", "learning_rate", "seed", "hold_out")}
        data = {"the data": data_digest(examples)}
        model = {"the model": options.model, "the model's files": _files_digest(Path(options.model).expanduser())}
        identity = Identity(__version__, model, data, given | {"--labels": labels})
        was_there = is_finished(folder, _RECORD, identity)
        if not was_there:
            _train(options, examples, labels, folder, identity)
    if held := read_record(folder / _RECORD, _Training, migrations.training).held_out:
        after = " The stored model was then trained on all the rows." if held.retrained_on_all else ""
        say(f"Held-out accuracy: {with_interval(held.accuracy)} on {held.accuracy.count} rows.{after}")
        if held.accuracy.low <= held.majority:
            warn(
                "The model may have learned nothing: that is not clearly better than always giving the commonest label "
                f"({held.majority:.0%}). Try more rows, more --epochs or another --learning-rate."
            )
    if was_there:
        say(f"{folder} already holds this model.")
    else:
        say(f"Wrote {folder}. Check it on other data than it was trained on: textattack-probe check {folder} DATA")


def _train(options: TrainOptions, examples: list[Example], labels: list[str], folder: Path, identity: Identity) -> None:
    is_multi_label = isinstance(examples[0].truth, LabelSet)
    model, tokenizer = _with_new_head(options.model, labels, options.seed, multi_label=is_multi_label)
    with working(folder, identity) as work:
        schedule = Schedule(work, options.epochs, options.learning_rate, options.seed)
        training, held = _split(examples, options.hold_out, options.seed)
        _fit(model, tokenizer, training, schedule)
        held_out = _measure(model, tokenizer, training, held)
        if held_out and held_out.retrained_on_all:
            model, tokenizer = _with_new_head(options.model, labels, options.seed, multi_label=is_multi_label)
            _fit(model, tokenizer, examples, replace(schedule, work=work / "all rows"))
        _save(model, tokenizer, work, folder)
        write_record(folder / _RECORD, _Training(identity, held_out))


def _files_digest(folder: Path) -> str:
    files = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    return digest(map(file_digest, files)) if files else NOT_RECORDED


def _split(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """A text's repeats are held out with it, and every class keeps a row to train on."""
    drawn = draw_sample(examples, len(examples), seed)
    kept = {example.truth: example.texts for example in drawn}.values()
    size = min(_MOST_HELD_OUT, max(1, round(share * len(examples)))) if share else 0
    held = {example.texts for example in drawn[:size]} - set(kept)
    return [one for one in examples if one.texts not in held], [one for one in examples if one.texts in held]


def _fit(model: Model, tokenizer: Tokenizer, examples: Sequence[Example], schedule: Schedule) -> None:
    cut = {"truncation": True, "max_length": window_of(model, tokenizer)}
    targets = (target_for(one.truth, model.config.num_labels) for one in examples)
    inputs = (accepted(model, tokenizer(*one.texts, **cut)) for one in examples)
    fine_tune(model, [{**row, "labels": target} for row, target in zip(inputs, targets, strict=True)], schedule)


def _measure(
    model: Model, tokenizer: Tokenizer, training: Sequence[Example], held: Sequence[Example]
) -> HeldOut | None:
    if not held:
        return None
    victim = TransformerClassifier(model, tokenizer)
    task, rows = TASKS[MULTI_LABEL if victim.multi_label else CLASSIFICATION], victim([one.texts for one in held])
    accuracy = mean_score([task.grade(task.predict(row), one.truth)[0] for row, one in zip(rows, held, strict=True)])
    assert accuracy
    majority = max(Counter(example.truth for example in held).values()) / len(held)
    return HeldOut(accuracy, majority, len(training) + len(held) < _ENOUGH_ROWS)


def _save(model: Model, tokenizer: Tokenizer, work: Path, folder: Path) -> None:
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


def _with_new_head(name: str, labels: list[str], seed: int, *, multi_label: bool) -> tuple[Model, Tokenizer]:
    transformers.set_seed(seed)
    config = load_config(name)
    config.id2label, config.label2id = dict(enumerate(labels)), {label: number for number, label in enumerate(labels)}
    config.problem_type = "multi_label_classification" if multi_label else "single_label_classification"
    model, _ = load_weights("AutoModelForSequenceClassification", name, config, ignore_mismatched_sizes=True)
    return model, load_tokenizer(name)
