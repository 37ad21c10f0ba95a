"""`defend`."""

import copy
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from textattack_probe import __version__
from textattack_probe.api.auto import AUTO
from textattack_probe.api.auto.builder import Builder
from textattack_probe.api.auto.request import as_in_run
from textattack_probe.api.training_texts import TrainingTexts
from textattack_probe.api.undefended_copy import UndefendedCopy, plan_copy
from textattack_probe.datasets.load import read_data
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses import folders
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import without_decision
from textattack_probe.defenses.kind import DefenseKind, Materials
from textattack_probe.defenses.registry import KINDS
from textattack_probe.defenses.training.estimators import can_refit
from textattack_probe.defenses.training.retraining import is_held_apart
from textattack_probe.defenses.training.trainer import Schedule
from textattack_probe.engine.digests import data_digest, model_digest, tokenizer_digest
from textattack_probe.engine.fingerprint import answers_digest
from textattack_probe.engine.inputs import Inputs, open_inputs
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.engine.unchecked import record_learned
from textattack_probe.errors import ProbeError
from textattack_probe.loading import load_victim
from textattack_probe.models import runtime
from textattack_probe.options import (
    SAMPLE_SIZE,
    AuditOptions,
    CheckOptions,
    DataOptions,
    DefendOptions,
    DefenseOptions,
    ModelOptions,
    WorkerOptions,
)
from textattack_probe.report.terminal import say, warn
from textattack_probe.runs.commands import check_command, same_rows
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.identity import NOT_RECORDED, Identity, changed
from textattack_probe.runs.store import Run, locked
from textattack_probe.runs.workspace import is_finished, working
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import MULTI_LABEL, OTHER
from textattack_probe.utils.declarations import flag_of, takes_keywords_of
from textattack_probe.utils.digests import digest, file_digest
from textattack_probe.utils.names import is_name, is_remote_name
from textattack_probe.utils.validation import as_list, check_choice
from textattack_probe.victims.base import Victim

# It returns the defended model, and whether that has been retrained.
Build = Callable[[Schedule], tuple[Victim, bool]]
_MOST_CALIBRATION_ROWS = 1500
_OF_EVERY_KIND = (
    "kind",
    "n",
    "max_abstention",
    "epochs",
    "learning_rate",
    "seed",
    "language",
    "multi_label",
    "no_answer",
    "answers",
)


@takes_keywords_of(DefendOptions)
def defend(options: DefendOptions) -> Victim:
    """Write a defended model to the folder `out`, and return it. The same call resumes a stopped run.

    The keywords are the command's flags, which docs/defenses.md explains. A model in memory is left as it is.

    Example:
        defended = defend("restore", "my-model", "train.csv", out="defended")
    """
    check_choice("defense", options.kind, [AUTO, *KINDS])
    kind, folder = KINDS.get(options.kind), Path(options.out).expanduser()
    options = kind.settled(options) if kind else as_in_run(options)
    with locked(folder), runtime.using(options.trust_code, options.device):
        attacks = _attack_options(options)
        inputs = open_inputs(attacks, plan_copy if is_remote_name(options.model) else lambda _: None)
        if not (task := TASKS[inputs.dataset.task]).has_defenses:
            raise ProbeError(f"There is no defense for a {task.model_noun}. To train on a check's texts, export them.")
        if kind:
            kind.check(inputs.victim, options)
        run = Run(Path(options.from_run).expanduser()) if options.from_run else None
        held = _calibration_rows(kind, options, attacks, inputs)
        identity = _identity(options, attacks, inputs, held, run)
        # Whatever can be refused is refused before the folder is claimed.
        stored = without_decision(inputs.victim) if not kind or kind.detects(options) else inputs.victim
        undefended = plan_copy(stored)
        if is_finished(folder, folders.MANIFEST, identity):
            return _finished(folder, undefended, inputs, attacks.max_seconds)
        build = _of_kind(kind, options, attacks, inputs, held, run) if kind else _of_auto(options, inputs, run)
        with working(folder, identity) as work:
            undefended.write(stored, folder)
            epochs, rate = options.epochs or task.training_epochs, options.learning_rate or task.training_learning_rate
            defended, retrained = build(Schedule(work, epochs, rate, options.seed))
            record_learned(folder, inputs.victim, [*inputs.dataset.examples, *held], None if kind else run)
            folders.save_defended(
                defended,
                folder,
                identity,
                function=undefended.function,
                retrained=undefended.retrained or retrained,
                multi_label=task.name == MULTI_LABEL or options.multi_label,
                answers=options.answers or undefended.answers,
            )
    if (undefended.function or "").startswith("__main__:"):
        warn(f"{folder} stores its function as {undefended.function}, so only this script or notebook can open it.")
    needs_trust = bool(undefended.function or options.trust_code) or folders.needs_trust(folder)
    if run and not kind:
        say(f"Wrote {folder}. Now check it against an attacker who knows the defense:")
        own = {**same_rows(run.plan), "trust_code": needs_trust, "out": f"{folder}-check"}
        say(f"  {check_command(run.plan, str(folder), **own)}")
    else:
        command = ["textattack-probe", "check", str(folder), "DATA", *["--trust-code"] * needs_trust]
        say(f"Wrote {folder}. Judge it on other data than it was trained on: {shlex.join(command)}")
    defended.origin = str(folder.resolve())
    return defended


def _of_kind(
    kind: DefenseKind,
    options: DefendOptions,
    attacks: CheckOptions,
    inputs: Inputs,
    held: Sequence[Example],
    run: Run | None,
) -> Build:
    recipes = as_list(options.attack) or kind.default_attacks(TASKS[inputs.dataset.task], options)
    texts = TrainingTexts(attacks, inputs, recipes, run, keeps_failed=kind.learns_from_failed_attacks)

    def build(schedule: Schedule) -> tuple[Victim, bool]:
        examples = list(inputs.dataset.examples)
        materials = Materials(examples, texts.sample, texts.find(schedule.work), held, schedule, warn)
        is_shared = kind.retrains(options) and not is_name(options.model)
        victim = copy.deepcopy(inputs.victim) if is_shared else inputs.victim
        return kind.build(victim, options, materials), kind.retrains(options)

    return build


def _of_auto(options: DefendOptions, inputs: Inputs, run: Run | None) -> Build:
    assert run
    builder, folder = Builder(options, inputs, run), Path(options.out).expanduser()

    def build(schedule: Schedule) -> tuple[Victim, bool]:
        defended, account = builder.build(schedule)
        write_record(folder / folders.ACCOUNT, account)
        for line in account.lines():
            say(line)
        if account.is_retrained:
            is_estimator = can_refit(layers_of(defended)[0])
            stored = folder / folders.NETWORK / (folders.ESTIMATOR if is_estimator else "")
            say(f"The defense needs its retrained model. Deploy {stored} in the place of yours.")
        return defended, account.is_retrained

    return build


def _finished(folder: Path, undefended: UndefendedCopy, inputs: Inputs, max_seconds: float) -> Victim:
    """An earlier release stored no answers of an estimator, so the folder's copy of it is asked."""
    manifest = folders.read_manifest(folder)
    is_our_function = undefended.function is not None and undefended.function == manifest.function
    defended = load_victim(folder, trust_code=is_our_function)
    if undefended.estimator and NOT_RECORDED in manifest.identity.model.values():
        old, new = (answers_digest(layers_of(one)[0], _texts(inputs), max_seconds) for one in (defended, inputs.victim))
        if old != new:
            raise changed(folder, "the model's answers")
    say(f"{folder} already holds this defense.")
    return defended


def _texts(inputs: Inputs) -> list[dict[str, str]]:
    """Return the texts by whose answers a model without readable weights is known."""
    return [inputs.dataset.columns_of(example) for example in draw_sample(inputs.dataset.examples, SAMPLE_SIZE, 0)]


def _attack_options(options: DefendOptions) -> CheckOptions:
    """Return the options under which the training rows are read and attacked, with an audit's limits."""
    return CheckOptions(
        options.model,
        read_data(options.train, options),
        n=options.n,
        seed=options.seed,
        language=options.language,
        detect=options.detect,
        max_queries=AuditOptions.max_queries,
        max_seconds=AuditOptions.max_seconds,
        **options.given(DataOptions, ModelOptions, WorkerOptions),
    )


def _identity(
    options: DefendOptions, attacks: CheckOptions, inputs: Inputs, held: Sequence[Example], run: Run | None
) -> Identity:
    given = options.given(DefenseOptions) | {name: getattr(options, name) for name in _OF_EVERY_KIND}
    given["attack"] = as_list(options.attack) or None
    if options.calibrate_on is not None:
        given["calibrate_on"] = data_digest(held)
    if run and run.results_path.exists():
        results = file_digest(run.results_path)
        given["from_run"] = digest([results, *run.rejected]) if run.rejected else results
    victim, dataset = inputs.victim, inputs.dataset
    model = {
        "the model": model_digest(victim),
        "the model's tokenizer": tokenizer_digest(victim),
        "the model's answers": answers_digest(victim, _texts(inputs), attacks.max_seconds),
    }
    data = {"the data": data_digest(dataset.examples)}
    return Identity(__version__, model, data, {flag_of(name): value for name, value in given.items()})


def _calibration_rows(
    kind: DefenseKind | None, options: DefendOptions, attacks: CheckOptions, inputs: Inputs
) -> list[Example]:
    """Return a detector's harmless rows, or the clean rows that are held apart, if the kind needs either."""
    unseen = None if options.calibrate_on is None else read_data(options.calibrate_on, options)
    if not kind:  # `auto` draws its own.
        return list(unseen.examples) if unseen else []
    if kind.detects(options):
        if unseen:
            inputs = open_inputs(replace(attacks, model=inputs.victim, data=unseen))
        others = (example for example in inputs.dataset.examples if example.truth == OTHER)
        if not (drawn := draw_sample(others, options.n, options.seed)):
            raise ProbeError(
                f"{inputs.dataset.title} has no row of another class, so there is nothing to calibrate on."
            )
        return drawn
    if not kind.calibrates(options):
        return []
    held = unseen.examples if unseen else (one for one in inputs.dataset.examples if is_held_apart(one, options.seed))
    return draw_sample(held, _MOST_CALIBRATION_ROWS, options.seed)
