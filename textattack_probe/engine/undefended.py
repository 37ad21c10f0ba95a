"""What a defended model is measured against: its undefended self, and that one's adversarial texts."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import without_decision
from textattack_probe.defenses.folders import is_defended, undefended_name
from textattack_probe.engine.digests import model_digest, tokenizer_digest
from textattack_probe.engine.inference import ask
from textattack_probe.engine.inputs import open_as_planned
from textattack_probe.engine.transfer import replay
from textattack_probe.loading import name_of
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import LATENCY, Latency, Result
from textattack_probe.runs.store import Run
from textattack_probe.text.labels import real_classes
from textattack_probe.threats.recipe import without_abstention
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_TIMED_TEXTS = 50
_ROUNDS = 3


def has_undefended(victim: Victim) -> bool:
    """A folder from `defend` keeps it, and a wrapper holds it, unless the core was trained to abstain."""
    core, layers = layers_of(without_decision(victim))
    if victim.origin and is_defended(victim.origin):
        return True
    return bool(layers) and not (isinstance(core, Classifier) and core.abstain_class is not None)


def undefended_plan(plan: Plan, defended: Victim) -> tuple[Plan, Victim]:
    """Return the same run without the defense, and its victim."""
    classes = plan.decision.classes and real_classes(plan.decision.classes)
    folder = defended.origin if defended.origin and is_defended(defended.origin) else None
    name = folder and undefended_name(Path(folder).expanduser())
    victim = open_as_planned(name or layers_of(defended)[0], plan, classes)
    model = replace(plan.model, name=name or name_of(victim), in_memory=not name, defended=False, defenses=[])
    model = replace(model, digest=model_digest(victim), tokenizer_digest=tokenizer_digest(victim))
    decision = replace(plan.decision, labels=victim.labels if isinstance(victim, Classifier) else None, classes=classes)
    return replace(plan, model=model, decision=decision, threats=without_abstention(plan.threats)), victim


def replays_left(undefended: Run, replayed: Run, victim: Victim) -> Iterator[Result]:
    """The undefended run's texts, as the defended model answers them. Errors and outdated replays are redone."""
    current = {(result.id, result.attack, *result.perturbed.values()) for result in undefended.results()}
    replayed.discard(lambda one: bool(one.error) or (one.id, one.attack, *one.perturbed.values()) not in current)
    done = {(result.id, result.attack) for result in replayed.results()}
    waiting = (result for result in undefended.results() if (result.id, result.attack) not in done)
    return (replay(result, result.truth, victim, replayed.plan) for result in waiting)


def store_latency(run: Run, undefended: Victim, defended: Victim, texts: Sequence[Mapping[str, str]]) -> None:
    if not (run.folder / LATENCY).exists():
        before, after = latencies([undefended, defended], texts[:_TIMED_TEXTS], run.plan.limits.max_seconds)
        write_record(run.folder / LATENCY, Latency(before, after))


def latencies(victims: Sequence[Victim], texts: Sequence[Mapping[str, str]], max_seconds: float) -> list[float]:
    """Each victim's mean seconds for one text once warm: they take turns, and a text's best of three counts."""

    def seconds(victim: Victim, columns: Mapping[str, str]) -> float:
        started = time.perf_counter()
        with suppress(Exception):  # It is on record as that example's error.
            ask(victim, columns, max_seconds)
        return time.perf_counter() - started

    rounds = [[[seconds(victim, columns) for victim in victims] for columns in texts] for _ in range(_ROUNDS)]
    return [fmean(min(one[text][n] for one in rounds) for text in range(len(texts))) for n in range(len(victims))]
