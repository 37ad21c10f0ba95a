"""A name tagger on WNUT-17 under every threat, beside a recount from its pipeline's own spans.

python benchmarks/taggers.py DATA --rows 100
"""

import argparse
import time
from pathlib import Path

import transformers
from harness import NO_TIME_LIMIT, parse_arguments, print_table

from textattack_probe import check
from textattack_probe.report.wording import with_interval
from textattack_probe.runs.store import Run

TAGGER = "dslim/bert-base-NER"
TYPES = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}


def recount(path: Path, texts: set[str]) -> tuple[int, int]:
    """Count the entities found and all entities in these texts, with no code of the package."""
    pipeline = transformers.pipeline("ner", TAGGER, aggregation_strategy="simple")
    found = entities = 0
    for block in dict.fromkeys(path.read_text().strip().split("\n\n")):
        tokens, tags = zip(*(line.split("\t") for line in block.split("\n")), strict=True)
        if (text := " ".join(tokens)) not in texts:
            continue
        marked = {at: span["entity_group"] for span in pipeline(text) for at in range(span["start"], span["end"])}
        start, whole = 0, []
        for token, tag in zip(tokens, tags, strict=True):
            whole += [True] * tag.startswith("B-")
            if tag != "O":
                letters = [start + at for at, letter in enumerate(token) if letter.isalnum()]
                whole[-1] &= all(marked.get(at) == TYPES.get(tag[2:], tag) for at in letters)
            start += len(token) + 1
        found, entities = found + sum(whole), entities + len(whole)
    return found, entities


def scores(args: argparse.Namespace) -> None:
    data, started = args.data / "wnut-dev.conll", time.process_time()
    summary = check(TAGGER, data, n=args.rows, out=args.out / "wnut", max_seconds=NO_TIME_LIMIT).summary
    print(f"{time.process_time() - started:.0f} CPU seconds. False alarms: {summary.false_alarms}")
    results = list(Run(args.out / "wnut").results())
    found, entities = recount(data, {result.original["text"] for result in results})
    print(f"Recount: {found} of {entities}, {found / entities:.4%}. Clean recall: {summary.clean.value:.4%}.")
    columns = {"clean": summary.clean, **summary.threats}
    figures = {"Recall": columns, **summary.figures}
    print_table(
        ["", *columns], ([title, *(with_interval(own[name]) for name in columns)] for title, own in figures.items())
    )
    for name, score in summary.threats.items():
        print(f"\n{name} breaks {dict(score.broken_by)} of {score.right_before} in {score.passes:.0f} passes each.")
        print(", ".join(f"{kind} {with_interval(own)}" for kind, own in score.tricks.items()))


if __name__ == "__main__":
    scores(parse_arguments(__doc__, ["scores"], "taggers", rows=100))
