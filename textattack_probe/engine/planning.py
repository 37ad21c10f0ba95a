"""From a command's options, inputs and threats to the plan of its run."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from textattack_probe import __version__
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import Decision, without_decision
from textattack_probe.defenses.folders import defenses_in_words
from textattack_probe.defenses.remedies import suitable
from textattack_probe.engine import preflight
from textattack_probe.engine.choosing import Choice
from textattack_probe.engine.digests import data_digest, model_digest, sample_digest, tokenizer_digest
from textattack_probe.engine.inference import TRIAL_ROWS, is_randomised, try_out
from textattack_probe.engine.inputs import Inputs
from textattack_probe.engine.unchecked import sizes_with_room, without_learned
from textattack_probe.engine.undefended import has_undefended
from textattack_probe.loading import is_served_or_prompted
from textattack_probe.models.functions import is_function_name
from textattack_probe.options import SAMPLE_SIZE, CheckOptions, Limits, TaskOptions
from textattack_probe.rankings import is_white_box
from textattack_probe.runs.plan import (
    DataRecord,
    DecisionRecord,
    LimitsRecord,
    ModelRecord,
    Plan,
    SampleRecord,
)
from textattack_probe.task_victims import victims_of
from textattack_probe.tasks import TASKS
from textattack_probe.threats.base import Threat
from textattack_probe.utils.declarations import declarations
from textattack_probe.utils.names import is_name
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.reader import Reader

# A suggested command does not repeat these options and the limits, or has values of its own for them.
_OF_ONE_CALL = ("model", "data", "out", "threats", "n", "seed", "baseline", "fail_under", "stop_early", "device")


def plan_run(
    options: CheckOptions, inputs: Inputs, choice: Choice, sample: Sequence[Example], others: Sequence[Example] = ()
) -> Plan:
    victim, dataset = inputs.victim, inputs.dataset
    texts = [dataset.columns_of(example) for example in sample[: preflight.ROWS]]
    outputs = try_out(victim, texts[:TRIAL_ROWS], options.max_seconds)
    task = TASKS[dataset.task]
    attacked = {column for threat in choice.threats for column in threat.attacked_columns(texts[0], task)}
    ignored = preflight.ignored_columns(victim, texts, attacked, options.max_seconds) if outputs else []
    doubt = preflight.find_doubt(victim, dataset, [*sample, *others], options.max_seconds) if outputs else None
    answers = [(sample[place], task.predict(output)) for place, output in outputs.items()]
    notices = [*victim.notices, *dataset.notices, *victims_of(task.name).notices(victim, answers), *choice.notices]
    notices += map(preflight.about_ignored, ignored)
    is_drawn = options.baseline is None and not task.has_others
    if learned := dataset.size - without_learned(dataset, victim).size:
        notices.append(f"The defense learned from {learned} rows of {dataset.title}, so those are never sampled.")
    elif is_drawn and len(sample) < min(options.n or SAMPLE_SIZE, dataset.size):
        notices.append(f"Copies of a row count once, so the {dataset.size} rows give only {len(sample)} to test.")
    is_classifier = isinstance(victim, Classifier)
    return Plan(
        version=__version__,
        command="audit" if choice.threats[0].follows_goal else "check",
        task=dataset.task,
        language=choice.language,
        model=ModelRecord(
            name=inputs.model_name,
            digest=model_digest(victim),
            tokenizer_digest=tokenizer_digest(victim),
            in_memory=not is_name(options.model),
            is_code=is_function_name(inputs.model_name) or not is_name(options.model),
            defended=has_undefended(victim),
            randomised=is_randomised(victim, texts, outputs, options.max_seconds),
            labels_only=bool(is_classifier and outputs)
            and all(set(row.tolist()) <= {0, 1} for row in outputs.values()),
            white_box=is_white_box(victim),
            ignored_columns=ignored,
            doubt=doubt,
            defenses=defenses_in_words(victim),
        ),
        decision=_decision(victim, options),
        data=DataRecord(
            name=inputs.dataset.title,
            digest=data_digest(dataset.examples),
            in_memory=dataset.name is None,
            rows=dataset.size,
            columns=dataset.input_columns,
            labelled=dataset.labelled,
        ),
        sample=SampleRecord(
            options.seed or 0,
            len(sample),
            len(others),
            sample_digest(sample),
            with_room=sizes_with_room(dataset, sample, others),
        ),
        limits=LimitsRecord(options.max_queries, options.max_seconds),
        threats={one.name: replace(one.record(victim), remedies=_remedies(one, victim)) for one in choice.threats},
        options=repeatable_options(options),
        notices=notices,
        settings=dict(inputs.settings),
    )


def repeatable_options(options: CheckOptions) -> dict[str, object]:
    """Return, as JSON, the given options that the same test would need again. A DataFrame or the like is left out."""
    stored = {}
    for name, value in options.given().items():
        is_data = name in declarations(TaskOptions) and isinstance(value, list | tuple | dict)
        if not is_data and name not in _OF_ONE_CALL and name not in declarations(Limits):
            with suppress(TypeError):
                stored[name] = json.loads(json.dumps(value, default=os.fspath))
    return stored


def _decision(victim: Victim, options: CheckOptions) -> DecisionRecord:
    model, core = without_decision(victim), layers_of(victim)[0]
    classes = model.labels if isinstance(model, Classifier) else None
    detect = victim.detect if isinstance(victim, Decision) else None
    return DecisionRecord(
        labels=victim.labels if isinstance(victim, Classifier) else None,
        classes=classes,
        detect=classes[detect] if classes and detect is not None else None,
        thresholds=victim.named_thresholds if isinstance(victim, Decision) else {},
        multi_label=(isinstance(model, Classifier) and model.multi_label) or options.multi_label,
        no_answer=core.no_answer if isinstance(core, ExtractiveReader) else None,
        answer_form=core.answer_form,
    )


def _remedies(threat: Threat, victim: Victim) -> list[str]:
    """A defended folder cannot store a server or a prompt, and a reader's defenses are all for the passage."""
    if is_served_or_prompted(victim) or (threat.edits_typed_text and isinstance(victim, Reader)):
        return []
    return suitable(threat.remedies, victim)
