"""From the command's arguments to a plan, a victim and a sample."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textattack_probe import __version__
from textattack_probe.audit.answering import is_randomised, victim_for
from textattack_probe.audit.attacks import choose_attacks, preset
from textattack_probe.audit.digests import data_digest, file_digest, model_digest
from textattack_probe.audit.records import Plan
from textattack_probe.datasets import load_dataset
from textattack_probe.datasets.examples import Example, ProbeDataset
from textattack_probe.defenses.folders import is_defended
from textattack_probe.errors import ProbeError
from textattack_probe.labels import NamedLabel, abstain_class
from textattack_probe.loading import is_function_name, load_victim
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.reader import Reader


@dataclass(frozen=True, slots=True)
class Request:
    """What the user asked for. `reading` holds the keywords of `load_dataset`."""

    model: str
    data: str | None
    size: int
    attacks: Sequence[str]
    seed: int
    language: str
    max_queries: int
    max_seconds: float
    reading: Mapping[str, Any]


def make_plan(request: Request) -> tuple[Plan, Victim, list[Example]]:
    request = replace(request, data=request.data or _sample_for(request.model))
    dataset = load_dataset(request.data or "", **request.reading)
    victim, examples = victim_and_examples(request, dataset)
    plan, sample = plan_for(request, dataset, victim, examples)
    return plan, victim, sample


def plan_for(
    request: Request, dataset: ProbeDataset, victim: Victim, examples: Sequence[Example]
) -> tuple[Plan, list[Example]]:
    labels = victim.labels if isinstance(victim, Classifier) else None
    specs = request.attacks or preset(dataset.task, abstains=abstain_class(labels) is not None)
    attacks = choose_attacks(specs, request.seed, request.language)
    sample = draw_sample(examples, request.size, request.seed)
    named = [value for options in attacks.values() for value in options.values() if isinstance(value, str)]
    plan = Plan(
        task=dataset.task,
        model=request.model,
        model_digest=model_digest(victim),
        data=request.data or "",
        data_digest=data_digest(examples),
        rows=len(examples),
        examples=len(sample),
        columns=dataset.input_columns,
        labels=labels,
        attacks=attacks,
        seed=request.seed,
        max_queries=request.max_queries,
        max_seconds=request.max_seconds,
        randomised=is_randomised(victim, [dataset.columns_of(example) for example in sample[:5]]),
        version=__version__,
        defended=is_defended(request.model),
        option_files={name: file_digest(Path(name)) for name in named if Path(name).is_file()},
    )
    return plan, sample


def victim_and_examples(request: Request, dataset: ProbeDataset) -> tuple[Victim, list[Example]]:
    """The examples' labels come back as the victim numbers them."""
    victim = victim_for(request.model, dataset, request.reading.get("labels"))
    if isinstance(victim, Classifier) and victim.labels:
        return victim, _in_model_classes(dataset, victim.labels, request.data or "")
    return victim, dataset.examples


def _sample_for(model: str) -> str:
    reads = not is_function_name(model) and isinstance(load_victim(model), Reader)
    return "sample-questions" if reads else "sample-reviews"


def _in_model_classes(dataset: ProbeDataset, classes: list[str], data: str) -> list[Example]:
    truths = {example.truth for example in dataset.examples}
    try:
        matched = {truth: truth.class_in(classes) if isinstance(truth, NamedLabel) else truth for truth in truths}
    except ProbeError as error:
        raise ProbeError(f"{data}: {error}") from None
    return [replace(example, truth=matched[example.truth]) for example in dataset.examples]


def draw_sample(examples: Sequence[Example], size: int, seed: int) -> list[Example]:
    """A random sample, in random order, that depends on the rows' content and not on their order in the file."""
    copies: Counter[tuple[str, ...]] = Counter()

    def lot(example: Example) -> tuple[int, tuple[str, ...]]:
        copies[example.texts] += 1
        return derive_seed(seed, example.texts, copies[example.texts]), example.texts

    return heapq.nsmallest(size, examples, key=lot)
