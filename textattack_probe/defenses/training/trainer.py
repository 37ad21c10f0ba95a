"""Runs `transformers.Trainer`: seeded, with checkpoints by the clock, and going on from the last whole one."""

import json
import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import PreTrainedModel

from textattack_probe.errors import ProbeError
from textattack_probe.models import runtime
from textattack_probe.models.adapters import network_of
from textattack_probe.text.labels import LabelSet
from textattack_probe.victims.local.network import as_batch

# The inputs as lists of tokens, and the targets.
Features = dict[str, Any]
# A class or a place, or for each label whether it is there.
Target = int | tuple[float, ...]
# In place of "labels": a probability for each class.
SOFT_LABELS = "soft_labels"

_NEW_HEAD_SPEED = 30
_SECONDS_A_CHECKPOINT = 60.0
_WARM_UP = 0.06
_BATCH = 16
_BATCHES_A_POOL = 20


@dataclass(frozen=True, slots=True)
class Schedule:
    """How to fine-tune, and the folder for the checkpoints."""

    work: Path
    epochs: float
    learning_rate: float
    seed: int


class _CheckpointByTheClock(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.saved = time.monotonic()

    def on_step_end(self, args: object, state: object, control: transformers.TrainerControl, **_: object) -> None:
        if time.monotonic() - self.saved >= _SECONDS_A_CHECKPOINT:
            control.should_save, self.saved = True, time.monotonic()


class _BarOnly(transformers.ProgressCallback):
    def on_log(self, *_: object, **__: object) -> None:
        """The trainer's closing figures would count each batch as one sample."""


def target_for(truth: int, width: int) -> Target:
    if isinstance(truth, LabelSet):
        return tuple(float(label in truth.members) for label in range(width))
    return int(truth)


def training_device() -> torch.device:
    device = runtime.device()
    if device.index or device.type not in ("cpu", "cuda", "mps"):
        raise ProbeError(f"Training uses the first card, and not {device}. Choose one with CUDA_VISIBLE_DEVICES.")
    return device


def trainer_options(folder: Path, seed: int, steps: int) -> dict[str, object]:
    return {
        "use_cpu": training_device().type == "cpu",
        "output_dir": str(folder),
        "seed": seed,
        "warmup_steps": math.ceil(_WARM_UP * steps),
        "save_strategy": "no",
        "save_total_limit": 2,
        "logging_strategy": "no",
        "report_to": [],
        "disable_tqdm": False,
        "dataloader_pin_memory": False,
    }


def on_one_card(arguments: transformers.TrainingArguments) -> transformers.TrainingArguments:
    """The trainer would give each visible card a batch, and so take only a fraction of the steps."""
    arguments._n_gpu = min(arguments.n_gpu, 1)  # It has no option for this, and does the same for a split model.
    return arguments


def run_trainer(trainer: "transformers.Trainer") -> None:
    trainer.remove_callback(transformers.ProgressCallback)
    trainer.add_callback(_BarOnly())
    trainer.add_callback(_CheckpointByTheClock())
    checkpoints = sorted(Path(trainer.args.output_dir).glob("checkpoint-*"), key=lambda path: int(path.name[11:]))
    whole = [str(path) for path in checkpoints if _is_whole(path)]
    trainer.train(resume_from_checkpoint=whole[-1] if whole else None)


def _is_whole(checkpoint: Path) -> bool:
    """The trainer writes its state last."""
    try:
        return bool(json.loads((checkpoint / "trainer_state.json").read_bytes()))
    except (OSError, ValueError):
        return False


def fine_tune(
    model: PreTrainedModel, rows: Sequence[Features], schedule: Schedule, new_head: torch.nn.Module | None = None
) -> None:
    """Train `model` in place. At the rate that suits the rest, a `new_head` would hardly move, so it learns faster."""
    from textattack_probe.defenses.training.losses import SoftLabelTrainer

    pad = model.config.pad_token_id

    def collate(batches: list[list[Features]]) -> dict[str, torch.Tensor]:
        own = [row for batch in batches for row in batch]
        inputs = [{name: value for name, value in row.items() if isinstance(value, list)} for row in own]
        targets = {name: torch.tensor([row[name] for row in own]) for name in own[0] if name not in inputs[0]}
        return as_batch(inputs, pad or 0, torch.device("cpu")) | targets

    batches = _batches(rows, 1 if pad is None else _BATCH, schedule.seed)
    arguments = transformers.TrainingArguments(
        per_device_train_batch_size=1,  # Each item is a whole batch.
        num_train_epochs=schedule.epochs,
        learning_rate=schedule.learning_rate,
        weight_decay=0.01,
        remove_unused_columns=False,
        **trainer_options(schedule.work / "checkpoints", schedule.seed, math.ceil(schedule.epochs * len(batches))),
    )
    model.float().requires_grad_(True)
    trainer = SoftLabelTrainer(model=model, args=on_one_card(arguments), train_dataset=batches, data_collator=collate)
    if new_head is not None:
        head = set(new_head.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [one for one in model.parameters() if one not in head]},
            {"params": list(new_head.parameters()), "lr": _NEW_HEAD_SPEED * schedule.learning_rate},
        ]
        trainer.optimizer = torch.optim.AdamW(groups, schedule.learning_rate, fused=True)
    run_trainer(trainer)
    model.eval()
    model.config.architectures = [type(network_of(model)).__name__]  # Its head is now trained for this task.


def _batches(rows: Sequence[Features], size: int, seed: int) -> list[list[Features]]:
    """Rows of about one length. The trainer's own grouping draws another order after a resume."""
    shuffled, pool = random.Random(seed).sample(list(rows), len(rows)), size * _BATCHES_A_POOL
    ordered = [
        row
        for start in range(0, len(shuffled), pool)
        for row in sorted(shuffled[start : start + pool], key=lambda row: len(row["input_ids"]))
    ]
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]
