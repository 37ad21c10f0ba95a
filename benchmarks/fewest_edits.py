"""`probe-min-edit` beside Charmer, on the first rows of SST-2 that the reference classifier gets right.

python benchmarks/fewest_edits.py DATA [--rows N]
"""

from collections.abc import Iterator
from pathlib import Path

import pandas
from harness import CLASSIFIER, attack_rows, attacked, average, parse_arguments, print_table, successes

from textattack_probe import load_dataset, load_victim

EFFORTS = (200, 12)


def lines(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    charmer = pandas.read_csv(data / "sst2/charmer.csv").head(rows)
    for name, prefix in (("Charmer, the authors' code", ""), ("Charmer's fast form", "fast_")):
        edits, passes = charmer[f"{prefix}edits"], charmer[f"{prefix}passes"]
        yield [name, f"{edits.count()} of {len(charmer)}", f"{edits.mean():.2f}", f"{passes.mean():.0f}"]
    victim, dataset = load_victim(CLASSIFIER), load_dataset(data / "sst2/dev.tsv")
    # Charmer may write any character that the data has.
    alphabet = "".join(sorted({letter for example in dataset.examples for letter in example.texts[0]}))
    examples = [dataset.examples[row] for row in charmer.row]
    for effort in EFFORTS:
        recipe = f"probe-min-edit^preserve_meaning=False,effort={effort},alphabet={alphabet!r}"
        results = attacked(attack_rows(victim, dataset, examples, out / f"effort-{effort}-{rows}", recipe))
        won = successes(results)
        costs = average(won, "character_edits", 2), average(results, "passes", 0)
        yield [f"`probe-min-edit^effort={effort}`", f"{len(won)} of {len(results)}", *costs]


if __name__ == "__main__":
    args = parse_arguments(__doc__, [], "fewest-edits", rows=36)
    print_table(["Attack", "Broken", "Characters", "Passes"], lines(args.data, args.out, args.rows))
