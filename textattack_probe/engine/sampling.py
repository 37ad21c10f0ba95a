"""Which rows a run attacks. A draw depends on the rows' content, and not on their order in the file."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from textattack_probe.datasets.rows import Example
from textattack_probe.errors import ProbeError
from textattack_probe.runs.store import Run
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.utils.streams import counting

_Lot = tuple[int, tuple[str, ...]]


def _lots(examples: Iterable[Example], seed: int) -> Iterator[tuple[_Lot, Example]]:
    with counting() as count:
        for example in examples:
            yield (derive_seed(seed, example.texts, count(example.texts)), example.texts), example


def _first(lots: Iterable[tuple[_Lot, Example]], size: int) -> list[tuple[_Lot, Example]]:
    return heapq.nsmallest(size, lots, key=lambda pair: pair[0])


def draw_sample(examples: Iterable[Example], size: int, seed: int) -> list[Example]:
    """A random sample, in random order."""
    return [example for _, example in _first(_lots(examples, seed), size)]


def draw_by_group(
    examples: Iterable[Example], sizes: Mapping[str, int], seed: int, group_of: Callable[[Example], str]
) -> dict[str, list[Example]]:
    """A random sample of each group, in one pass."""
    kept: dict[str, list[tuple[_Lot, Example]]] = {name: [] for name in sizes}
    for lot, example in _lots(examples, seed):
        own = kept[name := group_of(example)]
        own.append((lot, example))
        if len(own) > 2 * sizes[name]:
            kept[name] = _first(own, sizes[name])
    return {name: [example for _, example in _first(own, sizes[name])] for name, own in kept.items()}


def draw_stratified(
    examples: Iterable[Example], size: int, seed: int, group_of: Callable[[Example], str]
) -> list[Example]:
    """Each group gets one row, and then its share of the data."""
    rows = Counter(map(group_of, examples))
    if size < len(rows):
        raise ProbeError(f"--stratify needs a row for each of the {len(rows)} classes, and -n is {size}.")
    shares = dict.fromkeys(sorted(rows), 1)
    for _ in range(min(size, rows.total()) - len(rows)):
        # Sainte-Laguë's rule, which favours neither large groups nor small ones.
        unfilled = (name for name in shares if shares[name] < rows[name])
        shares[max(unfilled, key=lambda name: rows[name] / (shares[name] + 0.5))] += 1
    chosen = [example for own in draw_by_group(examples, shares, seed, group_of).values() for example in own]
    return draw_sample(chosen, len(chosen), seed)


def rows_of_baseline(examples: Iterable[Example], baseline: Run, data_name: str) -> list[Example]:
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
