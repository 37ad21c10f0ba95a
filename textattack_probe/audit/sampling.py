"""Which rows a run attacks. A draw depends on the rows' content, and not on their order in the file."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from textattack_probe.audit.storage.store import Run
from textattack_probe.datasets.examples import Example
from textattack_probe.errors import ProbeError
from textattack_probe.utils.seeding import derive_seed


def draw_sample(examples: Sequence[Example], size: int, seed: int) -> list[Example]:
    """A random sample, in random order."""
    copies: Counter[tuple[str, ...]] = Counter()

    def lot(example: Example) -> tuple[int, tuple[str, ...]]:
        copies[example.texts] += 1
        return derive_seed(seed, example.texts, copies[example.texts]), example.texts

    return heapq.nsmallest(size, examples, key=lot)


def draw_stratified(
    examples: Sequence[Example], size: int, seed: int, group_of: Callable[[Example], str]
) -> list[Example]:
    """Each group gets one row, and then its share of the data."""
    groups: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        groups[group_of(example)].append(example)
    if size < len(groups):
        raise ProbeError(f"--stratify needs a row for each of the {len(groups)} classes, and -n is {size}.")
    shares = dict.fromkeys(sorted(groups), 1)
    for _ in range(min(size, len(examples)) - len(groups)):
        # Sainte-Laguë's rule, which favours neither large groups nor small ones.
        unfilled = (name for name in shares if shares[name] < len(groups[name]))
        shares[max(unfilled, key=lambda name: len(groups[name]) / (shares[name] + 0.5))] += 1
    chosen = [example for name, share in shares.items() for example in draw_sample(groups[name], share, seed)]
    return draw_sample(chosen, len(chosen), seed)


def rows_of_baseline(examples: Sequence[Example], baseline: Run, data_name: str) -> list[Example]:
    """The rows that an earlier run attacked, found by their texts."""
    wanted = Counter({result.id: tuple(result.original.values()) for result in baseline.results()}.values())
    known = [example for example in examples if example.texts in wanted]
    chosen = []
    for example in draw_sample(known, len(known), baseline.plan.seed):
        if wanted[example.texts]:
            wanted[example.texts] -= 1
            chosen.append(example)
    if missing := wanted.total():
        raise ProbeError(
            f"{data_name} lacks {missing} of the {baseline.plan.examples} rows that the baseline {baseline.folder} was "
            "checked on. Give the same data, or check the baseline's model again on this data."
        )
    return chosen
