"""The threat `distractor` on the reference reader, undefended and behind `rerank`.

    python benchmarks/distractor.py DATA [searched] [released] [--rows N]

The successes against the undefended reader go into successes.csv, so that they can be labelled by labels/README.md.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import pandas
from harness import NO_TIME_LIMIT, READER, parse_arguments, print_table, successes

from textattack_probe import check, defend, load_dataset, load_victim
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses import RerankDefense
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.metrics.summary import summarise
from textattack_probe.report.wording import with_interval
from textattack_probe.runs.records import UNDEFENDED
from textattack_probe.runs.store import Run
from textattack_probe.text.passages import added_text
from textattack_probe.victims.reader import Reader


def questions(data: Path, rows: int) -> ProbeDataset:
    whole = load_dataset(data / "squad/dev.json")
    return ProbeDataset(draw_sample(whole.examples, rows, 0), whole.input_columns, whole.task, whole.label_names)


def searched(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    defend("rerank", READER, "sample-questions", out=out / "reranked")
    options = {"n": rows, "threats": "distractor", "max_seconds": NO_TIME_LIMIT, "concurrency": 1}
    defended = check(out / "reranked", questions(data, rows), out=out / f"rerank-{rows}", **options)
    bare = Run(defended.folder / UNDEFENDED)
    both = summarise(bare), defended.summary
    yield ["Clean", rows, *(with_interval(summary.clean) for summary in both)]
    yield ["Under `distractor`", rows, *(with_interval(summary.threats["distractor"]) for summary in both)]
    lines = [
        (one.id, one.original["question"], added_text(one.original, one.perturbed)) for one in successes(bare.results())
    ]
    pandas.DataFrame(lines, columns=["question_id", "question", "sentence"]).to_csv(out / "successes.csv", index=False)


def worst_f1(reader: Reader, example: Example, *contexts: str) -> float:
    """Return the lowest F1 over the clean passage and the others."""
    question, clean = example.texts
    return 100 * min(example.truth.f1(one.answer) for one in reader([(question, one) for one in (clean, *contexts)]))


def released(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    """What `rerank` does to all clean questions, and to the released distractors of the sampled ones."""
    defended, every = RerankDefense(bare := load_victim(READER)), load_dataset(data / "squad/dev.json").examples
    changed = [one for one in every if defended.as_read(*one.texts) != one.texts[1]]
    loss = sum(worst_f1(bare, one) - worst_f1(defended, one) for one in changed) / len(every)
    yield ["Clean", len(every), "Not run", f"{loss:.1f} less, with {len(changed)} passages changed"]
    adversarial, sample = load_dataset(data / "squad/addsent.json").examples, questions(data, rows).examples
    copies = {one.id: [copy.texts[1] for copy in adversarial if copy.id.startswith(f"{one.id}-")] for one in sample}
    scores = (mean(worst_f1(reader, one, *copies[one.id]) for one in sample) for reader in (bare, defended))
    yield ["Released `addsent.json`", rows, *(f"{score:.1f}" for score in scores)]


if __name__ == "__main__":
    tables = {"searched": searched, "released": released}
    args = parse_arguments(__doc__, tables, "distractor", rows=100)
    every_line = (line for name in args.tables for line in tables[name](args.data, args.out, args.rows))
    print_table(["Passage", "Questions", "Undefended", "Behind `rerank`"], every_line)
