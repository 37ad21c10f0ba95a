"""The steps of `defend`, in order."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from textattack_probe.audit.answering import answer
from textattack_probe.audit.attacks import build_attack
from textattack_probe.audit.cluster import Cluster
from textattack_probe.audit.digests import data_digest, file_digest, model_digest
from textattack_probe.audit.planning import Request, draw_sample, plan_for, victim_and_examples
from textattack_probe.audit.store import Run
from textattack_probe.cli.auditing import attack_all
from textattack_probe.cli.workspace import is_finished, working
from textattack_probe.datasets import load_dataset
from textattack_probe.datasets.examples import Example
from textattack_probe.defenses import folders
from textattack_probe.defenses.explicit import ExplicitDefense
from textattack_probe.defenses.retraining import Attacked, add_abstention, augment, check_trainable, is_held_apart
from textattack_probe.defenses.siamese_training import train_encoder
from textattack_probe.defenses.training import Schedule
from textattack_probe.defenses.vocabulary import Vocabulary
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.loading import absolute_name, is_function_name
from textattack_probe.models.semantics import load_encoder
from textattack_probe.report.terminal import say
from textattack_probe.task_names import CLASSIFICATION
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

# Tampering is what `abstain` must notice, whatever it does to the meaning. `augment` keeps the label, so it is guarded.
_ATTACKS = {"abstain": "probe-char^preserve_meaning=False", "augment": "probe-char", "reader": "add-sent-diverse"}
_MOST_CALIBRATION_ROWS = 1500
_SUSPICIOUSLY_RIGHT = 0.95


@dataclass(frozen=True, slots=True)
class Options:
    """What `defend` takes beside an audit's request."""

    kind: str
    context: bool
    siamese: bool
    encoder: str | None
    from_run: Path | None
    max_abstention: float
    calibrate_on: str | None
    epochs: float | None
    learning_rate: float | None


def run_defend(request: Request, options: Options, folder: Path, cluster: Cluster) -> None:
    dataset = load_dataset(request.data or "", **request.reading)
    victim, examples = victim_and_examples(request, dataset)
    settings = asdict(options) | {"rows": request.size, "attacks": request.attacks, "seed": request.seed}
    settings |= {"language": request.language, "model": model_digest(victim), "data": data_digest(examples)}
    run = Run(options.from_run) if options.from_run else None
    settings["from_run"] = run and run.results_path.exists() and file_digest(run.results_path)
    held = _held_apart(examples, request, options) if options.kind == "abstain" else []
    settings["calibrate_on"] = options.calibrate_on and data_digest(held)
    if is_finished(folder, folders.MANIFEST, settings):
        say(f"{folder} already holds this defense.")
        return

    # Whatever can be refused is refused before the folder is claimed.
    if options.kind == "explicit":
        _check_explicit(victim, request, options)
    else:
        check_trainable(victim, options.kind)
        default = _ATTACKS[options.kind if dataset.task == CLASSIFICATION else "reader"]
        plan, sample = plan_for(replace(request, attacks=request.attacks or [default]), dataset, victim, examples)
        if run:
            rows = _attacked(run, examples, options.kind)[: request.size]
        else:
            for spec, chosen in plan.attacks.items():
                build_attack(spec, chosen, victim, plan.task)

    with working(folder, settings) as work:
        function, retrained = _keep_undefended(request.model, victim, folder)
        if options.kind == "explicit":
            defended = _explicit(victim, examples, request, options, work)
        else:
            if not run:
                rows = _attacked(attack_all(plan, victim, sample, work / "attacks", cluster), sample, options.kind)
            defended = _retrained(victim, rows, held, options, request.seed, work)
        retrained |= options.kind != "explicit"
        folders.save_defended(defended, folder, function=function, retrained=retrained, request=settings)
    say(f"Wrote {folder}. Judge it on other data than it was trained on: textattack-probe audit {folder} DATA")


def _check_explicit(victim: Victim, request: Request, options: Options) -> None:
    if not isinstance(victim, Classifier):
        raise ProbeError("explicit defends a classifier. For a question-answering model, use augment.")
    get_language(request.language)
    if options.encoder:
        load_encoder(options.encoder)


def _held_apart(examples: Sequence[Example], request: Request, options: Options) -> list[Example]:
    if options.calibrate_on:
        examples = load_dataset(options.calibrate_on, **request.reading).examples
    held = [example for example in examples if options.calibrate_on or is_held_apart(example, request.seed)]
    return draw_sample(held, _MOST_CALIBRATION_ROWS, request.seed)


def _keep_undefended(model: str, victim: Victim, folder: Path) -> tuple[str | None, bool]:
    """Copy the bare model. Returns its name if it is a function, and whether an earlier defense has retrained it."""
    if is_function_name(model):
        return absolute_name(model), False
    if not folders.is_defended(model):
        folders.save_network(victim, folder / folders.UNDEFENDED)
        return None, False
    manifest = folders.read_manifest(source := Path(model).expanduser())
    if not manifest["function"]:
        shutil.copytree(source / folders.UNDEFENDED, folder / folders.UNDEFENDED, dirs_exist_ok=True)
    return manifest["function"], manifest["retrained"]


def _explicit(victim: Victim, examples: Sequence[Example], request: Request, options: Options, work: Path) -> Victim:
    vocabulary = Vocabulary.of((text for example in examples for text in example.texts), request.language)
    encoder = options.encoder or (str(train_encoder(vocabulary, work, request.seed)) if options.siamese else None)
    return ExplicitDefense(victim, vocabulary, context=options.context, encoder=encoder)


def _attacked(run: Run, examples: Sequence[Example], kind: str) -> list[Attacked]:
    """The run's rows that are training rows, in an order that does not depend on how the run went."""
    copies: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for result in run.results():
        own = copies[tuple(result.original.values())]
        # An attempt that failed is still worth learning the right answer to.
        if result.perturbed != result.original and (result.status == "succeeded" or kind == "augment"):
            own.add(tuple(result.perturbed.values()))
    known = [example for example in examples if example.texts in copies]
    rows = [Attacked(row, sorted(copies[row.texts])) for row in draw_sample(known, len(known), run.plan.seed)]
    if not any(row.copies for row in rows):
        raise ProbeError(
            f"{run.folder} holds no adversarial text for any of the training rows. Attack those rows, and not a test "
            "set, with a recipe that succeeds on them."
        )
    return rows


def _retrained(
    victim: Victim, rows: Sequence[Attacked], held: Sequence[Example], options: Options, seed: int, work: Path
) -> Victim:
    epochs, learning_rate = (2, 3e-5) if isinstance(victim, Classifier) else (1, 2e-5)
    schedule = Schedule(work, options.epochs or epochs, options.learning_rate or learning_rate, seed)
    say(f"{len(rows)} rows gave {sum(len(row.copies) for row in rows)} adversarial copies. Training.", error=True)
    if options.kind == "augment":
        return augment(victim, rows, schedule)
    assert isinstance(victim, Classifier)
    tried = held[:200]
    right = sum(answer(victim, dict(zip("ab", row.texts, strict=False))) == row.truth for row in tried)
    if not options.calibrate_on and right > _SUSPICIOUSLY_RIGHT * len(tried):
        say(
            f"Warning: the model is right on {right} of {len(tried)} held-apart rows, so it may have been trained on "
            "them. It will then decline more new texts than --max-abstention. Give unseen rows with --calibrate-on.",
            error=True,
        )
    return add_abstention(victim, rows, held, options.max_abstention, schedule)
