"""Opens a command's model and data, and matches the one to the other."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from textattack_probe.datasets.load import read_data
from textattack_probe.datasets.rows import Rows
from textattack_probe.defenses.base import layers_of
from textattack_probe.engine import preflight
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.loading import check_options_fit, load_victim, name_of
from textattack_probe.models.functions import is_function_name
from textattack_probe.options import SAMPLE_SIZE, CheckOptions, EndpointOptions, TaskOptions
from textattack_probe.runs.identity import Facts
from textattack_probe.runs.plan import Plan
from textattack_probe.task_victims import victims_of
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import CLASSIFICATION
from textattack_probe.text.labels import is_number
from textattack_probe.utils.declarations import declarations
from textattack_probe.utils.names import is_name, is_remote_name
from textattack_probe.victims.adapt import as_classifier, check_task
from textattack_probe.victims.base import Victim
from textattack_probe.victims.opening import NeedsLabels


@dataclass(frozen=True, slots=True)
class Inputs:
    """A victim and its data, as their task has matched them."""

    victim: Victim
    dataset: Rows
    model_name: str
    settings: Facts = field(default_factory=dict)


def open_inputs(options: CheckOptions, on_loaded: Callable[[Victim], object] = lambda _: None) -> Inputs:
    """`on_loaded` is called with the victim before it is first asked."""
    data = _sample_for(options) if options.data is None else options.data
    dataset = read_data(data, options)
    victim = _load(options, dataset)
    check_options_fit(options, task := victim.model_task or CLASSIFICATION)
    on_loaded(victim)
    victim = victims_of(task).attach(victim, dataset, options)
    first = draw_sample(dataset.examples, min(options.n or SAMPLE_SIZE, preflight.ROWS), options.seed or 0)
    preflight.settle(victim, [example.model_input for example in first], options.max_seconds)
    matched = victims_of(task).match(victim, dataset, options)
    model_name = os.fspath(options.model) if is_name(options.model) else name_of(matched.victim)
    return Inputs(matched.victim, matched.dataset, model_name, matched.settings)


def _load(options: CheckOptions, dataset: Rows) -> Victim:
    given = options.given(EndpointOptions, TaskOptions)
    given |= {name: getattr(options, name) for name in ("multi_label", "no_answer", "answers")}
    # Texts without labels leave it to the model to tell the task.
    is_open = dataset.task == CLASSIFICATION and not dataset.labelled
    given["task"] = options.named_task or (None if is_open else TASKS[dataset.task].model_task)
    try:
        victim = load_victim(options.model, labels=options.label_list, **given)
    except NeedsLabels:
        if all(is_number(name) for name in dataset.label_names or ()):
            raise
        victim = load_victim(options.model, labels=dataset.label_names, **given)
    if not (is_open and victim.model_task and victims_of(victim.model_task).takes_bare_texts):
        check_task(victim, TASKS[dataset.task].model_task)
    return victim if victim.model_task else as_classifier(victim, options.label_list, options.multi_label)


def open_as_planned(model: object, plan: Plan, classes: Sequence[str] | None) -> Victim:
    """Open a model under the options of a run."""
    task, decision = plan.task_rules, plan.decision
    of_loading = declarations(EndpointOptions) | declarations(TaskOptions)
    given: Mapping[str, Any] = {
        "multi_label": decision.multi_label,
        "no_answer": decision.no_answer,
        "answers": plan.options.get("answers"),
        "score": task.reader_score,
        **{name: value for name, value in plan.options.items() if name in of_loading},
        "task": task.model_task,
    }
    victim = load_victim(model, labels=classes, **given)
    layers_of(victim)[0].adopt(decision.answer_form)
    return victims_of(plan.task).as_planned(victim, plan, classes)


def _sample_for(options: CheckOptions) -> str:
    """Return the name of the bundled data that suits the model. A function is taken for a classifier."""
    model, task = options.model, options.named_task
    if not task and (is_remote_name(model) or not (isinstance(model, str) and is_function_name(model))):
        with suppress(NeedsLabels):
            task = load_victim(model, **options.given(EndpointOptions)).model_task
    return TASKS[task or CLASSIFICATION].sample_data
