"""`defend normalize` alone, around the spam filter of filters.py and the reference classifier.

python benchmarks/normalize.py DATA [spam] [classifier] [--rows N]

The classifier gets a quarter of the rows.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import process_time

from filters import spam
from harness import CLASSIFIER, NO_TIME_LIMIT, parse_arguments, print_table

import textattack_probe
from textattack_probe.metrics.summary import Summary
from textattack_probe.report.wording import percent, with_interval


def spam_lines(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    name, bare = "spam", spam(data, out)
    defended = textattack_probe.defend("normalize", bare.model, bare.train, out=out / f"{name}-model", **bare.options)
    summary = replace(bare, model=defended).check(out / f"{name}-{rows}", rows, threats="rewrite").summary
    yield from _lines(name, summary)
    alarms = summary.false_alarms
    yield ["", f"false alarms, {alarms.count} rows", percent(summary.undefended_false_alarms), percent(alarms)]
    yield ["", "certified, of the flagged", "", with_interval(summary.certified_canonical)]
    start, views = process_time(), sum(len(list(defended.layer.views(text))) for text in bare.test.text)
    milliseconds = 1000 * (process_time() - start) / len(bare.test)
    yield ["", "views of a text, and their time", "", f"{views / len(bare.test):.2f}, {milliseconds:.1f} ms"]


def classifier_lines(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    defended = textattack_probe.defend("normalize", CLASSIFIER, data / "sst2/train.csv", out=out / "classifier-model")
    options = {
        "n": rows // 4,
        "seed": 1,
        "threats": "rewrite",
        "max_seconds": NO_TIME_LIMIT,
        "out": out / f"classifier-{rows}",
    }
    yield from _lines("SST-2", textattack_probe.check(defended, data / "sst2/dev.tsv", **options).summary)
    texts = [row.texts[0] for row in textattack_probe.load_dataset(data / "sst2/dev.tsv").examples]
    changed = sum(defended.layer.read(text) != text for text in texts)
    yield ["", "clean texts read in their form", "", f"{changed} of {len(texts)}"]


def _lines(name: str, summary: Summary) -> Iterator[list[object]]:
    yield [
        name,
        f"clean, {summary.examples} rows",
        percent(summary.defense["clean"].undefended),
        percent(summary.clean),
    ]
    yield ["", "`rewrite`", percent(summary.defense["rewrite"].undefended), with_interval(summary.threats["rewrite"])]
    kind, score = next(iter(summary.threats["rewrite"].tricks.items()))
    yield ["", "its worst kind alone", "", f"{percent(score)} ({kind})"]


if __name__ == "__main__":
    tables = {"spam": spam_lines, "classifier": classifier_lines}
    args = parse_arguments(__doc__, tables, "normalize", rows=100)
    every = (line for name in args.tables for line in tables[name](args.data, args.out, args.rows))
    print_table(["Model", "Measure", "Without", "Behind `normalize`"], every)
