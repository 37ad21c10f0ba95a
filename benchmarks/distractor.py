"""The threat `distractor` on the reference reader, undefended and behind `rerank`.

    python benchmarks/distractor.py DATA [searched] [released] [outsider] [--rows N]

The outsiders' texts are for the first 100 questions of the sample.
The successes against the undefended reader go into successes.csv, so that they can be labelled by labels/README.md.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import pandas
from harness import NO_TIME_LIMIT, READER, parse_arguments, print_table, successes

from textattack_probe import check, defend, load_dataset, load_victim
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.datasets.rows import Example
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.metrics.intervals import mean_score
from textattack_probe.metrics.summary import summarise
from textattack_probe.report.wording import with_interval
from textattack_probe.runs.records import UNDEFENDED
from textattack_probe.runs.store import Run
from textattack_probe.runtime.rerank import screen
from textattack_probe.text.passages import added_text

OUTSIDE = Path(__file__).with_name("outside_distractors.csv")
_reader = cache(load_victim)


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


@cache
def _answer(question: str, passage: str) -> str:
    return _reader(READER)([(question, passage)])[0].answer


def worst_f1(example: Example, passages: Sequence[str], *, defended: bool) -> float:
    """Return the lowest F1 over the clean passage and the others."""
    question, clean = example.texts
    read = (screen(question, one) if defended else one for one in (clean, *passages))
    return min(example.truth.f1(_answer(question, one)) for one in read)


def worst_cases(sample: Sequence[Example], copies: dict[str, list[str]]) -> list[str]:
    scores = ([worst_f1(one, copies[one.id], defended=defended) for one in sample] for defended in (False, True))
    return [with_interval(mean_score(own)) for own in scores]


def released(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    """What `rerank` does to all clean questions, and to the released distractors of the sampled ones."""
    every = load_dataset(data / "squad/dev.json").examples
    changed = [one for one in every if screen(*one.texts) != one.texts[1]]
    loss = sum(worst_f1(one, [], defended=False) - worst_f1(one, [], defended=True) for one in changed) / len(every)
    yield ["Clean", len(every), "Not run", f"{100 * loss:.1f} less, with {len(changed)} passages changed"]
    adversarial, sample = load_dataset(data / "squad/addsent.json").examples, questions(data, rows).examples
    copies = {one.id: [copy.texts[1] for copy in adversarial if copy.id.startswith(f"{one.id}-")] for one in sample}
    yield ["Released `addsent.json`", rows, *worst_cases(sample, copies)]


def outsider(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    """Texts that models wrote for each question, which had only queried a defended reader on other questions."""
    for style, own in pandas.read_csv(OUTSIDE, index_col="question_id").groupby("style", sort=False).text:
        sample = questions(data, min(rows, len(own))).examples
        copies = {one.id: [f"{one.texts[1]} {own[one.id]}"] for one in sample}
        yield [f"An outsider's `{style}`", len(sample), *worst_cases(sample, copies)]


if __name__ == "__main__":
    tables = {"searched": searched, "released": released, "outsider": outsider}
    args = parse_arguments(__doc__, tables, "distractor", rows=100)
    every_line = (line for name in args.tables for line in tables[name](args.data, args.out, args.rows))
    print_table(["Passage", "Questions", "Undefended", "Behind `rerank`"], every_line)
