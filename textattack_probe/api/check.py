"""`check`."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Unpack

from textattack_probe.api.check_run import CheckRun
from textattack_probe.api.running import answer_others, begin, check_not_all_errors, finish
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.decision import Decision
from textattack_probe.engine.inputs import Inputs, open_inputs
from textattack_probe.engine.planning import check_plan
from textattack_probe.engine.request import CHECK_SECONDS, SAMPLE_SIZE, Cluster, Request, data_options
from textattack_probe.engine.sampling import draw_by_group, draw_sample, draw_stratified, rows_of_baseline
from textattack_probe.engine.serving import serving
from textattack_probe.engine.stopping import early_conditions, growing
from textattack_probe.engine.undefended import undefended_plan
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.metrics import gate
from textattack_probe.model_options import ModelOptions, checked_options
from textattack_probe.models import runtime
from textattack_probe.report.check_files import write_check_files
from textattack_probe.report.terminal import say
from textattack_probe.report.verdict import language_in_words
from textattack_probe.runs.records import UNDEFENDED, Plan, pads
from textattack_probe.runs.store import Run, locked
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.detection import FLAGGED, OTHER
from textattack_probe.tasks.names import DETECTION
from textattack_probe.text.protection import Protection
from textattack_probe.utils.validation import as_list
from textattack_probe.victims.base import Victim

# Each costs one pass, and a false-alarm rate of 1% needs many.
_LEAST_OTHERS = 1000


def check(
    model: Any,
    data: Any = None,
    *,
    threats: str | Sequence[str] | None = None,
    n: int | None = None,
    out: str | os.PathLike[str] | None = None,
    baseline: str | os.PathLike[str] | CheckRun | None = None,
    fail_under: float | str | Sequence[float | str] | Mapping[str, float] | None = None,
    stop_early: bool = False,
    effort: str | None = None,
    detect: str | int | None = None,
    threshold: float | str | Sequence[float | str] | Mapping[str, float] | None = None,
    multi_label: bool | None = None,
    no_answer: bool | None = None,
    trust_code: bool = False,
    device: str | None = None,
    stratify: bool = False,
    unlabelled: bool = False,
    blur: bool = False,
    seed: int | None = None,
    language: str | None = None,
    keep: str | Sequence[str] | None = None,
    padding: Any = None,
    max_queries: int | None = None,
    max_seconds: float = CHECK_SECONDS,
    workers: int | None = None,
    ray_address: str | None = None,
    concurrency: int | None = None,
    max_requests: int | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | Sequence[str] | None = None,
    labels: str | Sequence[str] | None = None,
    label_threshold: float | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
    **model_options: Unpack[ModelOptions],
) -> CheckRun:
    """Score a model under standard threats, and write a report. The same call resumes a stopped run.

    The keywords are the command's flags, and docs/check.md has them all.

    Args:
        model: What `load_victim` takes or returns.
        data: What `load_dataset` takes or returns, with or without labels. By default a bundled sample.
        threats: Names such as `typos:1`. By default the task's standard ones.
        n: The rows to sample, by default 200.
        out: The run's folder. By default a new temporary one.
        baseline: An earlier check. Its rows are tested, and a drop beyond noise fails the gate.
        fail_under: The lowest score that passes: a number for the headline threat, or one for each threat's name.
        stop_early: End the check once a sequential test has decided `fail_under`.
        effort: How hard to search for typos: `quick`, `standard`, or `thorough`, which tries every single one.
        detect: The class that the model is there to flag. The score is then its recall, beside the false alarms.
        threshold: The probability from which the deployed model gives a label: a number, or one for each label.
        language: A code such as `fr`. By default it is recognised from the sample.
        keep: Words or regular expressions that no attack may edit, besides addresses and numbers.
        padding: The sentences for `padding:K`: a file, a list, or `data` for a detector's other rows.
        concurrency: The examples in flight, or for a server the requests at once.
        max_requests: The most that a server gets from this call. What that cuts short is undecided.
        model_options: As for `load_victim`, such as `prompt` and `base_url`.

    Example:
        run = check("my-model", [("A warm, funny film.", 1)], threats=["typos:1"], fail_under=0.5)
        print(run.verdict, run.summary.threats["typos:1"].value)
    """
    thresholds, cluster = gate.parse_thresholds(fail_under), Cluster(workers, ray_address, concurrency, max_requests)
    options = data_options(
        text_column, label_column, labels, encoding, sheet, split, header, label_threshold, multi_label
    )
    options["unlabelled"] = True if unlabelled else None
    size = SAMPLE_SIZE if n is None else n
    request = Request(model, data, options, size, seed or 0, language, max_queries, max_seconds)
    request = replace(request, threshold=threshold, detect=detect, no_answer=no_answer)
    request = replace(request, keep=Protection(keep or ()).keep, padding=padding, effort=effort)
    if stop_early and (baseline is not None or stratify or cluster.needs_ray or not thresholds):
        raise ProbeError("--stop-early needs --fail-under, and does not work with --baseline, --stratify or Ray.")
    request = replace(request, model_options=checked_options(model_options, "check"))
    base = _open_baseline(baseline, out)
    if base:
        _say_what_the_baseline_decides(base.plan, n, seed)
        request = _decided_as(base.plan, _attacked_as(base.plan, request, as_list(threats)))
    folder = Path(tempfile.mkdtemp(prefix="textattack-probe-") if out is None else out).expanduser()
    with locked(folder), runtime.using(trust_code, device), serving(folder, cluster) as take:
        inputs = open_inputs(request, take)
        detects = inputs.dataset.task == DETECTION
        sample, others = (
            _detector_samples(request, inputs, base) if detects else (_sample(request, inputs, base, stratify), [])
        )
        plan = check_plan(request, inputs, sample, as_list(threats) or (base.plan.names if base else []))
        plan = replace(plan, other_examples=len(others))
        if plan.language_recognised and plan.language != ENGLISH.code:  # Before the wait, so that it can be stopped.
            say(language_in_words(plan), error=True)
        gate.check_thresholds(thresholds, plan)
        if base:
            gate.check_baseline(base, plan)
        attack = _begin(plan, inputs.victim, sample, others, folder, cluster)
        for first in growing(sample) if stop_early else ():
            if conditions := early_conditions(run := attack(first), thresholds, first):
                break
        else:
            run = attack(sample)
            conditions = [
                *gate.threshold_conditions(run, thresholds),
                *(gate.baseline_conditions(base, run) if base else ()),
            ]
        gate.store_gate(run, conditions)
        finished = CheckRun(run, blur=blur)
        write_check_files(run, finished.summary, blur=blur)
    if not conditions:
        check_not_all_errors(run)
    return finished


def _open_baseline(baseline: Any, out: str | os.PathLike[str] | None) -> Run | None:
    if baseline is None:
        return None
    folder = baseline.folder if isinstance(baseline, CheckRun) else Path(baseline).expanduser()
    if out is not None and Path(out).expanduser().resolve() == folder.resolve():
        raise ProbeError(f"{folder} is both the baseline and --out. Choose another --out.")
    return gate.open_baseline(Run(folder))


def _say_what_the_baseline_decides(baseline: Plan, size: int | None, seed: int | None) -> None:
    if seed not in (None, baseline.seed) or (size and min(size, baseline.rows) != baseline.examples):
        say(f"The baseline's {baseline.examples} rows and its seed are used, not -n and --seed.", error=True)


def _attacked_as(baseline: Plan, request: Request, threats: Sequence[str]) -> Request:
    """What is not given is as in the baseline, so that the threats mean the same."""
    language = request.language or (baseline.language if baseline.language_supported else None)
    inherits = request.padding is None and baseline.padding and pads(threats or baseline.names)
    padding = baseline.padding if inherits else request.padding
    has_typos = any(name.strip().startswith("typos") for name in threats or baseline.names)
    request = replace(request, effort=request.effort or (baseline.effort if has_typos else None))
    return replace(request, seed=baseline.seed, language=language, keep=request.keep or baseline.keep, padding=padding)


def _decided_as(baseline: Plan, request: Request) -> Request:
    """A forgotten threshold would compare the baseline with another model than the deployed one."""
    if request.threshold is None and baseline.thresholds and not isinstance(request.model, Decision):
        say("The baseline's threshold is used. Give --threshold for another.", error=True)
        request = replace(request, threshold=baseline.thresholds)
    if baseline.kind.reader_score and "score" not in request.model_options:
        request = replace(request, model_options={**request.model_options, "score": baseline.kind.reader_score})
    return request if request.detect is not None else replace(request, detect=baseline.detect)


def _detector_samples(request: Request, inputs: Inputs, baseline: Run | None) -> tuple[list[Example], list[Example]]:
    """The rows of the detected class, and those of the others."""
    examples = inputs.dataset.examples
    if baseline and not baseline.plan.detect:
        raise ProbeError(f"The baseline {baseline.folder} was checked without --detect. Check its model again with it.")
    if baseline:

        def rows_of(run: Run | None, truth: int) -> list[Example]:
            own = (example for example in examples if example.truth == truth)
            return rows_of_baseline(own, run, inputs.data_name) if run else []

        return rows_of(baseline, FLAGGED), rows_of(baseline.others(), OTHER)
    sizes = {str(FLAGGED): request.size, str(OTHER): max(request.size, _LEAST_OTHERS)}
    drawn = draw_by_group(examples, sizes, request.seed, lambda example: str(example.truth))
    if not drawn[str(FLAGGED)]:
        raise ProbeError(f"{inputs.data_name} has no row of the class {request.detect}, so there is nothing to detect.")
    return drawn[str(FLAGGED)], drawn[str(OTHER)]


def _sample(request: Request, inputs: Inputs, baseline: Run | None, stratify: bool) -> list[Example]:
    dataset = inputs.dataset
    if baseline:
        return rows_of_baseline(dataset.examples, baseline, inputs.data_name)
    if not stratify:
        return draw_sample(dataset.examples, request.size, request.seed)
    if not dataset.labelled:
        raise ProbeError("--stratify needs labelled data.")

    def group_of(example: Example) -> str:
        return TASKS[dataset.task].group(dataset.columns_of(example), example.truth, dataset.label_names)

    return draw_stratified(dataset.examples, request.size, request.seed, group_of)


def _begin(
    plan: Plan, victim: Victim, sample: Sequence[Example], others: Sequence[Example], folder: Path, cluster: Cluster
) -> Callable[[Sequence[Example]], Run]:
    """A function that attacks the sample, or more and more of its start."""
    begun, bare, calls = begin(plan, victim, sample, folder), None, count()
    begun.run.forget_verdict()
    answer_others(begun.run, plan, victim, others, cluster)
    if plan.defended:
        say("Checking the model without its defense first, to compare.", error=True)
        bare = begin(*undefended_plan(plan, victim), sample, folder / UNDEFENDED)
        answer_others(bare.run, bare.plan, bare.victim, others, cluster)

    def attack(examples: Sequence[Example]) -> Run:
        goes_on = bool(next(calls))
        undefended = finish(bare, examples, cluster, goes_on=goes_on) if bare else None
        return finish(begun, examples, cluster, undefended, goes_on=goes_on)

    return attack
