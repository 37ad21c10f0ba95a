"""`check` and `audit`, which differ only in their threats."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from textattack_probe import __version__
from textattack_probe.api.check_run import CheckRun
from textattack_probe.api.running import ActiveRun
from textattack_probe.datasets.load import read_data
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.decision import decided, has_own_threshold
from textattack_probe.engine.choosing import choose_recipes, choose_threats
from textattack_probe.engine.hard_negatives import hard_negatives
from textattack_probe.engine.inputs import Inputs, open_inputs
from textattack_probe.engine.planning import plan_run
from textattack_probe.engine.sampling import choose_rows
from textattack_probe.engine.serving import serving
from textattack_probe.engine.stopping import early_conditions, prefixes
from textattack_probe.engine.studies import spare_rows
from textattack_probe.engine.unchecked import without_learned
from textattack_probe.engine.undefended import undefended_plan
from textattack_probe.errors import RunBroke
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.metrics import gate
from textattack_probe.metrics.baseline import baseline_conditions, check_comparable, open_baseline
from textattack_probe.metrics.outcomes import tally
from textattack_probe.models import runtime
from textattack_probe.options import AuditOptions, CheckOptions, RunOptions, TaskOptions
from textattack_probe.report.run_files import write_run_files
from textattack_probe.report.terminal import say, warn
from textattack_probe.report.verdict import language_in_words
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import HARD_NEGATIVES, OTHERS, PLAN, UNDEFENDED, Reason
from textattack_probe.runs.store import Run, locked
from textattack_probe.utils.declarations import declarations, takes_keywords_of
from textattack_probe.utils.validation import as_list


@takes_keywords_of(CheckOptions)
def check(options: CheckOptions) -> CheckRun:
    """Score a model under standard threats, and write a report. The same call resumes a stopped run.

    The keywords are the command's flags, which docs/check.md explains. A flag that can be repeated takes a list.

    Example:
        run = check("my-model", [("A warm, funny film.", 1)], threats=["typos:1"], fail_under=0.5)
        print(run.verdict, run.summary.threats["typos:1"].value)
    """
    return _run(options, None)


@takes_keywords_of(AuditOptions)
def audit(options: AuditOptions) -> CheckRun:
    """Run named attacks, or else the task's preset, with no threat to limit them."""
    shared = {name: getattr(options, name) for name in declarations(RunOptions)}
    shared["data"] = None if options.data is None else read_data(options.data, options)
    return _run(CheckOptions(**shared), as_list(options.attack))


def _run(options: CheckOptions, recipes: Sequence[str] | None) -> CheckRun:
    given = gate.parse_thresholds(options.fail_under)
    folder = Path(tempfile.mkdtemp(prefix="textattack-probe-") if options.out is None else options.out).expanduser()
    baseline = None if options.baseline is None else open_baseline(Path(options.baseline).expanduser(), folder)
    options = replace(options, out=folder)
    if baseline:
        options = _as_in_baseline(options, baseline.plan)
    with locked(folder), runtime.using(options.trust_code, options.device), serving(folder, options) as prepare:
        inputs = open_inputs(options, prepare)
        if baseline and options.threshold is None and "threshold" in baseline.plan.options:
            options, inputs = _with_threshold_of(baseline.plan, options, inputs)
        stored = Run(folder) if (folder / PLAN).exists() else None
        sample, others = choose_rows(options, without_learned(inputs.dataset, inputs.victim), baseline, stored)
        if stored and stored.plan.version != __version__ and recipes is None:
            options = _as_in_earlier_release(options, stored)
        if recipes is None:
            choice = choose_threats(options, inputs, sample, baseline.plan if baseline else None)
        else:
            choice = choose_recipes(options, inputs, sample, recipes)
        harmless = {OTHERS: others, HARD_NEGATIVES: hard_negatives(options, inputs)}
        spare = spare_rows(choice.threats, inputs.dataset, sample, options.seed or 0)
        plan = plan_run(options, inputs, choice, sample, others)
        if options.language is None and plan.language not in (None, ENGLISH.code):  # Before the wait, to allow a stop.
            say(language_in_words(plan), error=True)
        if plan.model.doubt:
            warn(plan.model.doubt)
        thresholds = gate.thresholds_for(given, plan, choice.left_out)
        if baseline:
            check_comparable(baseline, plan)
        active = ActiveRun(plan, inputs.victim, sample, folder, options, spare, choice.own)
        conditions = _attack(active, harmless, thresholds, stop_early=options.stop_early)
        if baseline:
            conditions += baseline_conditions(baseline, active.run)
        if conditions:
            conditions += gate.preflight_conditions(active.run, plan.model.doubt)
        gate.store_gate(active.run, conditions, thresholds)
        finished = CheckRun(active.run, blur=options.blur)
        write_run_files(active.run, finished.summary, blur=options.blur)
    if not conditions:
        _check_not_all_errors(active.run)
    return finished


def _attack(
    active: ActiveRun, harmless: Mapping[str, Sequence[Example]], thresholds: list[gate.Threshold], *, stop_early: bool
) -> list[gate.Condition]:
    """Attack the sample, or as much of it as decides the thresholds, and return their conditions."""
    active.answer_harmless(harmless)
    bare = _undefended(active)
    if bare:
        bare.answer_harmless(harmless)
    active.run.forget_verdict()

    def attack(examples: Sequence[Example]) -> Run:
        return active.attack(examples, bare.attack(examples) if bare else None)

    for prefix in prefixes(active.sample) if stop_early else ():
        if conditions := early_conditions(attack(prefix), thresholds, prefix):
            return conditions
    run = attack(active.sample)
    if bare and active.plan.is_audit:
        active.replay(bare)
    return gate.threshold_conditions(run, thresholds)


def _undefended(active: ActiveRun) -> ActiveRun | None:
    if not active.run.plan.model.defended:
        return None
    plan, victim = undefended_plan(active.plan, active.victim)
    if not plan.threats:
        return None
    say("Attacking the model without its defense first, to compare.", error=True)
    return ActiveRun(
        plan, victim, active.sample, active.run.folder / UNDEFENDED, active.limits, active.spare, active.own
    )


def _as_in_baseline(options: CheckOptions, baseline: Plan) -> CheckOptions:
    """What is not given is as in the baseline, so that the scores mean the same."""
    sample = baseline.sample
    if options.seed not in (None, sample.seed) or (options.n and min(options.n, baseline.data.rows) != sample.examples):
        say(f"The baseline's {sample.examples} rows and its seed are used, not -n and --seed.", error=True)
    own = declarations(TaskOptions).keys() - {*options.given(), *baseline.task_rules.model_options}
    options = replace(options, **{name: value for name, value in baseline.options.items() if name in own})
    return replace(
        options,
        seed=sample.seed,
        language=options.language or baseline.language,
        keep=options.keep or baseline.options.get("keep"),
        score=options.score or baseline.task_rules.reader_score,
        detect=(baseline.decision.detect or baseline.options.get("detect"))
        if options.detect is None
        else options.detect,
    )


def _as_in_earlier_release(options: CheckOptions, stored: Run) -> CheckOptions:
    """An earlier release's run answers its own command, with the threats that were standard then."""
    say(
        f"{stored.folder} holds a run of release {stored.plan.version}, under that release's threats. "
        "For today's, choose another --out.",
        error=True,
    )
    if options.threat_list or options.baseline or stored.plan.is_audit:
        return options
    return replace(options, threats=list(stored.plan.threats))


def _with_threshold_of(baseline: Plan, options: CheckOptions, inputs: Inputs) -> tuple[CheckOptions, Inputs]:
    """A forgotten threshold would test another model than the deployed one. So would one laid over the model's own."""
    if has_own_threshold(inputs.victim):
        say("The model's own threshold is used, and not the baseline's.", error=True)
        return options, inputs
    say("The baseline's threshold is used. Give --threshold for another.", error=True)
    options = replace(options, threshold=baseline.decision.thresholds)
    return options, replace(inputs, victim=decided(inputs.victim, options.threshold, options.detect))


def _check_not_all_errors(run: Run) -> None:
    counted = tally(run)
    attacked = [one for case in counted.cases for one in case.outcomes.values() if one.was_attacked]
    if attacked and all(outcome.gap == Reason.ERROR for outcome in attacked):
        raise RunBroke(f"Every attack ended in an error, most often this one: {counted.errors.most_common(1)[0][0]}")
