"""`defend`."""

import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

from textattack_probe.api.training_texts import TrainingTexts
from textattack_probe.api.undefended_copy import plan_copy
from textattack_probe.datasets import load_dataset
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses import folders
from textattack_probe.defenses.decision import without_decision
from textattack_probe.defenses.kind import DefenseKind, Materials, Options
from textattack_probe.defenses.registry import KINDS
from textattack_probe.defenses.training.retraining import is_held_apart
from textattack_probe.defenses.training.trainer import Schedule
from textattack_probe.engine.digests import data_digest, file_digest, model_digest
from textattack_probe.engine.inputs import Inputs, is_name, open_inputs
from textattack_probe.engine.request import Cluster, Request, data_options
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.errors import ProbeError
from textattack_probe.loading import load_victim
from textattack_probe.model_options import flag_of, is_remote_name
from textattack_probe.models import runtime
from textattack_probe.report.terminal import say, warn
from textattack_probe.runs.store import Run, locked
from textattack_probe.runs.workspace import is_finished, working
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.detection import OTHER
from textattack_probe.tasks.names import MULTI_LABEL
from textattack_probe.utils.validation import as_list, check_choice, check_count, check_positive, check_share
from textattack_probe.victims.base import Victim

_MOST_CALIBRATION_ROWS = 1500
_EXTRA_FALSE_ALARMS = 0.005
_EXCLUSIVE = (("--siamese", "--encoder"), *combinations(("--attack", "--from-run", "--distractors"), 2))


def defend(
    kind: str,
    model: Any,
    train: Any,
    *,
    out: str | os.PathLike[str],
    abstain: bool = False,
    fine_tune: bool = False,
    masked_lm: str | None = None,
    distractors: int | None = None,
    context: bool = False,
    siamese: bool = False,
    encoder: str | None = None,
    n: int = 2000,
    attack: str | Sequence[str] | None = None,
    from_run: str | os.PathLike[str] | None = None,
    max_abstention: float | None = None,
    calibrate_on: Any = None,
    detect: str | int | None = None,
    threshold: float | str | Sequence[float | str] | Mapping[str, float] | None = None,
    extra_false_alarms: float | None = None,
    epochs: float | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    language: str = "en",
    multi_label: bool | None = None,
    no_answer: bool | None = None,
    trust_code: bool = False,
    device: str | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | Sequence[str] | None = None,
    labels: str | Sequence[str] | None = None,
    label_threshold: float | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
) -> Victim:
    """Write a defended model to the folder `out`, and return it. The same call resumes a stopped run.

    The keywords are the command's flags, and docs/defenses.md has them all.

    Args:
        kind: `restore`, `windows`, `rerank`, `explicit`, `abstain` or `augment`.
        model: What `load_victim` takes or returns. It is left as it is: training changes a copy.
        train: What `load_dataset` takes or returns.

    Example:
        defended = defend("restore", "my-model", "train.csv", out="defended")
    """
    check_choice("defense", kind, KINDS)
    chosen, attacks, folder = KINDS[kind], as_list(attack), Path(out).expanduser()
    flags: dict[str, object] = {"--context": context, "--siamese": siamese, "--encoder": encoder, "--attack": attacks}
    newer = {"abstain": abstain, "fine_tune": fine_tune, "masked_lm": masked_lm, "distractors": distractors}
    flags |= {flag_of(name): value for name, value in newer.items()}
    for_a_detector = {"--detect": detect, "--threshold": threshold, "--extra-false-alarms": extra_false_alarms}
    flags |= {flag: value is not None for flag, value in for_a_detector.items()}
    _check_flags(chosen, flags | {"--from-run": from_run, "--calibrate-on": calibrate_on is not None})
    check_positive("--epochs", epochs, optional=True)
    check_positive("--learning-rate", learning_rate, optional=True)
    check_count("--distractors", distractors, optional=True)
    max_abstention = chosen.max_abstention if max_abstention is None else max_abstention
    if not 0 <= max_abstention < 1:
        raise ProbeError(f"--max-abstention must be a share below 1 (0.05 is 5%), not {max_abstention}.")
    check_share("--extra-false-alarms", extra_false_alarms, optional=True)
    extra = _EXTRA_FALSE_ALARMS if extra_false_alarms is None else extra_false_alarms
    options = Options(
        context,
        siamese,
        encoder,
        max_abstention,
        calibrate_on,
        language,
        extra,
        abstain,
        fine_tune,
        masked_lm,
        distractors,
    )
    columns = data_options(
        text_column, label_column, labels, encoding, sheet, split, header, label_threshold, multi_label
    )
    request, cluster = (
        Request(model, train, columns, n, seed, language, threshold=threshold, detect=detect, no_answer=no_answer),
        Cluster(workers, ray_address),
    )
    with locked(folder), runtime.using(trust_code, device):
        inputs = open_inputs(request, plan_copy if is_remote_name(model) else lambda _: None)
        examples, task = list(inputs.dataset.examples), TASKS[inputs.dataset.task]
        run = Run(Path(from_run)) if from_run else None
        held = _held_apart(examples, request, options) if chosen.calibrates(options) else []
        if chosen.detects:
            chosen.check(inputs.victim, options)
            held = _harmless(inputs, request, options)
        settings = {
            "kind": kind,
            "context": context,
            "siamese": siamese,
            "encoder": encoder,
            "from_run": run and run.results_path.exists() and file_digest(run.results_path),
            "max_abstention": max_abstention,
            "calibrate_on": None if calibrate_on is None else data_digest(held),
            "epochs": epochs,
            "learning_rate": learning_rate,
            "rows": n,
            "attacks": attacks,
            "seed": seed,
            "language": language,
            "model": model_digest(inputs.victim),
            "data": data_digest(examples),
        }
        settings |= {
            name: value for name, value in (("multi_label", multi_label), ("no_answer", no_answer)) if value is not None
        }
        settings |= {name: value for name, value in newer.items() if value}
        settings |= {"extra_false_alarms": extra} if chosen.detects else {}
        if is_finished(folder, folders.MANIFEST, settings):
            say(f"{folder} already holds this defense.")
            return load_victim(folder)

        # Whatever can be refused is refused before the folder is claimed.
        chosen.check(inputs.victim, options)
        stored = without_decision(inputs.victim) if chosen.detects else inputs.victim
        undefended = plan_copy(stored)
        texts = TrainingTexts(chosen, request, inputs, attacks, run, attacks_by_default=not distractors)
        with working(folder, settings) as work:
            undefended.write(stored, folder)
            schedule = Schedule(
                work, epochs or task.training_epochs, learning_rate or task.training_learning_rate, seed
            )
            materials = Materials(examples, texts.sample, texts.find(work, cluster), held, schedule, warn)
            victim = copy.deepcopy(inputs.victim) if chosen.retrains(options) and not is_name(model) else inputs.victim
            defended = chosen.build(victim, options, materials)
            retrained = undefended.retrained or chosen.retrains(options)
            folders.save_defended(
                defended,
                folder,
                function=undefended.function,
                retrained=retrained,
                multi_label=task.name == MULTI_LABEL or multi_label,
                request=settings,
            )
    if (undefended.function or "").startswith("__main__:"):
        warn(f"{folder} stores its function as {undefended.function}, so only this script or notebook can open it.")
    say(f"Wrote {folder}. Judge it on other data than it was trained on: textattack-probe check {folder} DATA")
    defended.origin = str(folder.resolve())
    return defended


def _check_flags(kind: DefenseKind, given: Mapping[str, object]) -> None:
    for flag, value in given.items():
        if value and flag not in kind.flags:
            raise ProbeError(f"{flag} is not an option of {kind.name}. To stack defenses, defend a defended folder.")
    for one, other in _EXCLUSIVE:
        if given[one] and given[other]:
            raise ProbeError(f"Give {one} or {other}, not both.")


def _held_apart(examples: Sequence[Example], request: Request, options: Options) -> list[Example]:
    if options.calibrate_on is None:
        held = [example for example in examples if is_held_apart(example, request.seed)]
    else:
        held = load_dataset(options.calibrate_on, **request.data_options).examples
    return draw_sample(held, _MOST_CALIBRATION_ROWS, request.seed)


def _harmless(inputs: Inputs, request: Request, options: Options) -> list[Example]:
    if options.calibrate_on is not None:
        inputs = open_inputs(replace(request, model=without_decision(inputs.victim), data=options.calibrate_on))
    others = (example for example in inputs.dataset.examples if example.truth == OTHER)
    if not (drawn := draw_sample(others, request.size, request.seed)):
        raise ProbeError(f"{inputs.data_name} has no row of another class, so there is nothing to calibrate on.")
    return drawn
