"""Recall under `rewrite`, beside the twenty fixed rewrites of outside_rewrites.py on the same rows.

python benchmarks/rewrites.py DATA [words] [letters] [toxic-bert] [--rows N]

Each table's successes go into a file without their originals, so that they can be read back.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from filters import Filter, letters, spam, toxic_bert
from harness import average, parse_arguments, print_table, successes
from outside_rewrites import REWRITES

from textattack_probe.report.wording import percent, with_interval

# Each detector, with its share of the rows.
TABLES = {"words": (spam, 1.0), "letters": (letters, 1.0), "toxic-bert": (toxic_bert, 0.3)}


def lines(name: str, detector: Filter, rows: int, out: Path) -> Iterator[list[object]]:
    run = detector.check(out / f"{name}-{rows}", rows, threats="rewrite")
    results, score = run.results(), run.summary.threats["rewrite"]
    texts = [result.original["text"] for result in results]
    clean = list(detector.flags(texts))
    missed = {kind: [not one for one in detector.flags(list(map(write, texts)))] for kind, write in REWRITES.items()}
    left = {kind: sum(was and not lost for was, lost in zip(clean, own, strict=True)) for kind, own in missed.items()}
    worst = min(left, key=left.__getitem__)
    survivors = sum(was and not any(own[row] for own in missed.values()) for row, was in enumerate(clean))
    recount = sum(detector.flags([result.perturbed["text"] for result in results]))
    attacked = [result for result in results if result.status != "skipped"]
    queries = f"{average(attacked, 'queries')} (at most {max(result.queries for result in results)})"
    outside = [f"{left[worst]} of {len(texts)} ({worst})", f"{survivors} of {len(texts)}"]
    yield [name, percent(run.summary.clean), with_interval(score), f"{recount} of {len(texts)}", *outside, queries]
    found = {result.id: result.perturbed["text"] for result in successes(results)}
    (out / f"{name}-successes.json").write_text(json.dumps(found, ensure_ascii=False, indent=0), encoding="utf-8")


if __name__ == "__main__":
    args = parse_arguments(__doc__, TABLES, "rewrites", rows=100)
    detectors = ((name, TABLES[name][0](args.data, args.out), TABLES[name][1]) for name in args.tables)
    print_table(
        ["Detector", "Clean", "`rewrite`", "Recount", "Worst of the twenty", "Flagged under all twenty", "Queries"],
        (line for name, one, share in detectors for line in lines(name, one, round(share * args.rows), args.out)),
    )
