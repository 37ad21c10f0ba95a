"""Which rows a run attacks. A draw depends on the rows' content, and not on their order in the file."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from textattack_probe.datasets.rows import Example, Rows, stored_truth
from textattack_probe.errors import ProbeError
from textattack_probe.options import SAMPLE_SIZE, CheckOptions
from textattack_probe.runs.records import Result
from textattack_probe.runs.store import Run
from textattack_probe.tasks import TASKS, Task
from textattack_probe.tasks.names import DETECTION
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.utils.streams import Stream, counting

# Each costs one pass, and a false-alarm rate of 1% needs many.
_LEAST_OTHERS = 1000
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


def draw_outside(dataset: Rows, sample: Iterable[Example], size: int, seed: int) -> tuple[list[Example], list[Example]]:
    """Draw from the rows whose texts the sample lacks. A detector's rows of other classes come apart, second."""
    sampled = set(map(_spaced_alike, sample))
    outside = (example for example in without_copies(dataset.examples) if _spaced_alike(example) not in sampled)
    return _draw_apart(outside, TASKS[dataset.task], size, size, seed)


def _draw_apart(
    examples: Iterable[Example], task: Task, size: int, others: int, seed: int
) -> tuple[list[Example], list[Example]]:
    """Draw from the rows that have something to find, and from the others."""
    sizes = {"False": size, "True": others}
    drawn = draw_by_group(examples, sizes, seed, lambda example: str(task.is_other(example.truth)))
    return drawn["False"], drawn["True"]


def _spaced_alike(example: Example) -> tuple[str, ...]:
    return tuple(" ".join(text.split()) for text in example.texts)


def without_copies(examples: Iterable[Example]) -> Iterator[Example]:
    """Texts that differ only in their spacing are copies too."""
    with counting() as count:
        for example in examples:
            if count((_spaced_alike(example), repr(stored_truth(example)))) == 1:
                yield example


def _with_others(run: Run) -> Iterator[Result]:
    return (result for part in (run, run.others()) if part for result in part.stored_results())


def _rows_of_baseline(examples: Iterable[Example], baseline: Run, data_name: str) -> list[Example]:
    """Find the rows of an earlier run by their texts, whatever their labels are now."""
    labelled = baseline.plan.data.labelled
    rows = {
        (tuple(result.original.values()), repr(result.truth if labelled else None)) for result in _with_others(baseline)
    }
    wanted = Counter(texts for texts, _ in rows)
    known = [example for example in examples if example.texts in wanted]
    if missing := len(wanted.keys() - {example.texts for example in known}):
        raise ProbeError(
            f"{data_name} lacks {missing} of the {len(wanted)} rows that the baseline {baseline.folder} was checked "
            "on. Give the same data, or check the baseline's model again on this data."
        )
    chosen = []
    # Where a text stands in the data with two labels, the baseline's comes first.
    for example in sorted(without_copies(known), key=lambda one: (one.texts, repr(stored_truth(one))) not in rows):
        if wanted[example.texts]:
            wanted[example.texts] -= 1
            chosen.append(example)
    return chosen


def choose_rows(
    options: CheckOptions, dataset: Rows, baseline: Run | None, stored: Run | None
) -> tuple[list[Example], list[Example]]:
    """Return the rows to attack, and for a detector the rows of other classes. `stored` is the run in `--out`."""
    size, seed = options.n or SAMPLE_SIZE, options.seed or 0
    if options.other_rows and not TASKS[dataset.task].has_others:
        raise ProbeError("--other-rows is for a detector's false alarms. Name its class with --detect.")
    examples: Iterable[Example] = Stream(lambda: without_copies(dataset.examples))
    if stored and stored.plan.sample.with_copies:  # Such a run is known again only if it is sampled as it was.
        ids = {result.id for result in _with_others(stored)}
        examples = [one for one in dataset.examples if one.id in ids] if baseline else dataset.examples
        size = len(ids) if baseline else size
    elif baseline:
        if dataset.task == DETECTION and not baseline.plan.decision.detect:
            raise ProbeError(f"The baseline {baseline.folder} was checked without --detect. Check its model with it.")
        examples = _rows_of_baseline(dataset.examples, baseline, dataset.title)
        size = len(examples)
    if (task := TASKS[dataset.task]).has_others:
        sample, others = _draw_apart(examples, task, size, options.other_rows or max(size, _LEAST_OTHERS), seed)
        if not sample:
            raise ProbeError(f"{dataset.title} has no row of the class {options.detect} to detect.")
        return sample, others
    if baseline or not options.stratify:
        return draw_sample(examples, size, seed), []
    if not dataset.labelled:
        raise ProbeError("--stratify needs labelled data.")

    def group_of(example: Example) -> str:
        return task.group(dataset.columns_of(example), example.truth, dataset.label_names)

    return draw_stratified(examples, size, seed, group_of), []
