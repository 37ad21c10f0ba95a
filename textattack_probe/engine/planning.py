"""From a request and its sample to the plan of an audit or a check."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from textattack_probe import __version__
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import Decision, without_decision
from textattack_probe.defenses.folders import is_defended
from textattack_probe.defenses.registry import KINDS
from textattack_probe.defenses.training.retraining import is_trainable
from textattack_probe.engine.digests import data_digest, digest, file_digest, model_digest
from textattack_probe.engine.inference import TRIAL_ROWS, is_randomised, try_out
from textattack_probe.engine.inputs import Inputs, is_name
from textattack_probe.engine.languages import choose_language
from textattack_probe.engine.padding import padding_of
from textattack_probe.engine.request import Request
from textattack_probe.engine.serving import service_of
from textattack_probe.engine.undefended import has_undefended
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import ENGLISH, get_language
from textattack_probe.loading import is_served_or_prompted
from textattack_probe.models import runtime
from textattack_probe.rankings import is_white_box
from textattack_probe.runs.records import CHECK_FORMAT, Plan
from textattack_probe.tasks.names import ANSWER_GENERATION, F1, STANDARD
from textattack_probe.text.answers import Answers
from textattack_probe.text.labels import abstain_class
from textattack_probe.text.protection import Protection
from textattack_probe.threats import threat_named
from textattack_probe.threats.base import SearchedThreat, Threat
from textattack_probe.threats.padding import Padding
from textattack_probe.threats.recipe import choose_attacks, preset
from textattack_probe.threats.words import Words
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.reader import Reader

_LOW_F1 = 0.6
_WORD_ATTACK = "probe-word"


def audit_plan(request: Request, inputs: Inputs, sample: Sequence[Example], specs: Sequence[str]) -> Plan:
    plan, language = _plan(request, inputs, sample), choose_language(request.language or ENGLISH.code, sample)
    notices = [*plan.notices, *language.notices, *_about_keep(request.keep, sample)]
    if not specs:
        specs = preset(plan.kind, abstains=abstain_class(plan.labels) is not None)
        if _WORD_ATTACK in specs and not Words.works_in(record := get_language(language.code)):
            specs.remove(_WORD_ATTACK)
            notices.append(f"{_WORD_ATTACK} is left out: it does not work in {record.name}.")
    attacks = choose_attacks(specs, request.seed, language.code, request.keep)
    named = [value for options in attacks.values() for value in options.values() if isinstance(value, str)]
    files = {name: file_digest(Path(name)) for name in named if Path(name).is_file()}
    plan = replace(plan, attacks=attacks, option_files=files, defended=is_defended(inputs.model_name), notices=notices)
    return replace(plan, format_version=CHECK_FORMAT) if _needs_format_2(plan, inputs.victim) else plan


def _needs_format_2(plan: Plan, victim: Victim) -> bool:
    told = plan.multi_label is not None or plan.no_answer is not None
    has_settings = plan.thresholds or plan.notices or plan.model_options or service_of(victim)
    return bool(told or has_settings or plan.task == ANSWER_GENERATION)


def check_plan(request: Request, inputs: Inputs, sample: Sequence[Example], names: Sequence[str]) -> Plan:
    plan, language = _plan(request, inputs, sample), choose_language(request.language, sample)
    names, effort = names or plan.kind.standard_threats, request.effort or STANDARD
    asked = [threat_named(name, plan.task, language.code, effort=effort) for name in names]
    if effort != STANDARD and not any(threat.takes_effort for threat in asked):
        raise ProbeError("--effort is for the threat typos:K, which this check does not have.")
    families = list(dict.fromkeys(threat.family for threat in asked))
    asked.sort(key=lambda threat: (families.index(threat.family), threat.size))
    threats = [threat for threat in asked if threat.works_in(threat.language)]
    left_out = [threat.name for threat in asked if threat not in threats]
    lacking = [f"{name} is left out: it does not work in {asked[0].language.name}." for name in left_out]
    if not threats:
        raise ProbeError(f"{' '.join(lacking)} No threat is left to check.")
    return replace(
        plan,
        format_version=CHECK_FORMAT,
        threats={threat.name: _described(threat, inputs.victim) for threat in threats},
        language=language.code,
        language_supported=language.supported,
        language_recognised=request.language is None,
        left_out=left_out,
        keep=sorted(set(request.keep)),
        padding=_padding(request, inputs, threats),
        padding_source=os.fspath(request.padding) if is_name(request.padding) else None,
        notices=[*plan.notices, *language.notices, *lacking, *_about_keep(request.keep, sample)],
        labelled=inputs.dataset.labelled,
        sample_digest=digest(sorted(example.id for example in sample)),
        defended=has_undefended(inputs.victim),
        white_box=is_white_box(inputs.victim),
        in_memory=not is_name(request.model),
        data_in_memory=inputs.dataset.name is None,
        data_options={name: value for name, value in request.data_options.items() if value not in (None, [])},
        trust_code=runtime.current().trust_code,
    )


def _padding(request: Request, inputs: Inputs, threats: Sequence[Threat]) -> list[str]:
    sizes = [threat.size for threat in threats if isinstance(threat, Padding)]
    if request.padding is not None and not sizes:
        raise ProbeError("--padding is for the threat padding:K, which this check does not have. Add it with --threat.")
    return padding_of(request, inputs, max(sizes)) if sizes else []


def _about_keep(keep: Sequence[str], sample: Sequence[Example]) -> list[str]:
    texts = [text for example in sample for text in example.texts]
    unused = (pattern for pattern in keep if not any(map(Protection(pattern).kept_spans, texts)))
    return [f"--keep {pattern!r} matches nothing in the sample." for pattern in unused]


def _described(threat: Threat, victim: Victim) -> dict[str, Any]:
    return {
        "version": threat.version,
        "description": threat.description,
        "searched": isinstance(threat, SearchedThreat),
        "certifies": threat.certifies(victim),
        "remedy": list(threat.remedy) if _takes_a_wrapper(threat, victim) else [],
        "training_remedy": list(threat.training_remedy) if is_trainable(victim) and not has_undefended(victim) else [],
    } | ({} if threat.effort == STANDARD else {"effort": threat.effort})


def _takes_a_wrapper(threat: Threat, victim: Victim) -> bool:
    """A folder cannot store a server or a prompt, and a second wrapper of one kind adds nothing."""
    if not threat.remedy or is_served_or_prompted(victim):
        return False
    kind = KINDS[threat.remedy[0]]
    return kind.suits(victim) and all(type(layer) is not kind.wrapper for layer in layers_of(victim)[1])


def _about_the_score(victim: Victim, sample: Sequence[Example], outputs: dict[int, Any]) -> list[str]:
    if not isinstance(victim, Reader) or victim.score != F1 or isinstance(layers_of(victim)[0], ExtractiveReader):
        return []
    replies = [(Answers.parse(sample[place].truth), output.answer) for place, output in outputs.items()]
    wordy = [gold.f1(reply) < _LOW_F1 for gold, reply in replies if gold.occur_in(reply)]
    if 2 * sum(wordy) <= len(wordy):
        return []
    return ["The reader answers in sentences, which F1 marks down even when they are right. Give --score contains."]


def _is_multi_label(victim: Victim) -> bool:
    return isinstance(model := without_decision(victim), Classifier) and model.multi_label


def _plan(request: Request, inputs: Inputs, sample: Sequence[Example]) -> Plan:
    victim, dataset = inputs.victim, inputs.dataset
    labels = victim.labels if isinstance(victim, Classifier) else None
    texts = [dataset.columns_of(example) for example in sample[:TRIAL_ROWS]]
    outputs = try_out(victim, texts, request.max_seconds)
    plan = Plan(
        task=dataset.task,
        model=inputs.model_name,
        model_digest=model_digest(victim),
        data=inputs.data_name,
        data_digest=data_digest(dataset.examples),
        rows=dataset.size,
        examples=len(sample),
        columns=dataset.input_columns,
        labels=labels,
        attacks={},
        seed=request.seed,
        max_queries=request.max_queries,
        max_seconds=request.max_seconds,
        randomised=is_randomised(victim, texts, outputs, request.max_seconds),
        version=__version__,
        labels_only=bool(labels and outputs) and all(set(row.tolist()) <= {0, 1} for row in outputs.values()),
        multi_label=_is_multi_label(victim) or request.multi_label,
        no_answer=core.no_answer if isinstance(core := layers_of(victim)[0], ExtractiveReader) else None,
        no_answer_given=request.no_answer is not None,
        notices=[*victim.notices, *dataset.notices, *_about_the_score(victim, sample, outputs)],
        model_options=json.loads(json.dumps(dict(request.model_options))),
    )
    if not isinstance(victim, Decision):
        return plan
    classes = victim.inner.labels or []
    if victim.detect is not None:
        plan = replace(plan, detect=classes[victim.detect], model_labels=classes)
    return replace(plan, thresholds=victim.named_thresholds)
