"""Jia and Liang's adversaries on their own two readers, which it first trains with recipes/paper_readers.

    python benchmarks/bidaf_match_lstm.py DATA [released] [add-sent] [add-one-sent] [add-any] [add-common]

A line has the F1 of both readers on the texts that were found against one of them. `released` is the paper's own
sentences, on every question. The sentence recipes get --rows questions, and the searches 30.
"""

import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import attack_rows, attacked, average, parse_arguments, print_table, source_digest

from textattack_probe import load_dataset, load_victim, squad
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.engine.transfer import transfer_scores
from textattack_probe.metrics.intervals import mean_score
from textattack_probe.metrics.summary import summarise
from textattack_probe.report.wording import percent, with_interval
from textattack_probe.runs.store import Run
from textattack_probe.victims import SpanReader

ROOT = Path(__file__).resolve().parents[1]
NETWORKS = ("bidaf", "match-lstm")
SENTENCES, SEARCHES = ("add-sent", "add-one-sent"), ("add-any", "add-common")
SEARCHED_QUESTIONS = 30


def trained(network: str, data: Path, folder: Path) -> SpanReader:
    if not (folder / "model.py").exists():
        arguments = [network, (data / "squad/train.json").resolve(), "--out", folder.resolve()]
        command = [sys.executable, "-m", "recipes.paper_readers.train", *arguments]
        subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)
    return load_victim(f"{folder}/model.py:model")


def released(name: str, readers: dict[str, SpanReader], data: Path) -> Iterator[list[object]]:
    """The sentence that is worst for one reader, the first of equals, is put to both."""
    examples = load_dataset(data / "squad" / name).examples
    # For each reader and question, the clean F1 and then that of each copy, whose id has a suffix.
    scores = {network: defaultdict(list) for network in readers}
    examples = sorted(examples, key=lambda example: "-" in example.id)
    for network, reader in readers.items():
        for example, prediction in zip(examples, reader([example.texts for example in examples]), strict=True):
            scores[network][example.id.partition("-")[0]].append(example.truth.f1(prediction.answer))
    for source, own in scores.items():
        worst = {question: min(range(1, len(f1)), key=f1.__getitem__, default=0) for question, f1 in own.items()}
        under_attack = ([min(f1[q][0], f1[q][at]) for q, at in worst.items()] for f1 in scores.values())
        clean = with_interval(mean_score([f1[0] for f1 in own.values()]))
        yield [name, source, len(own), clean, *(with_interval(mean_score(f1)) for f1 in under_attack), "-"]


def ours(title: str, size: int, readers: dict[str, SpanReader], data: Path, out: Path) -> Iterator[list[object]]:
    """Every sample is the start of one random order. A search is the paper's, with no limit on its queries."""
    whole = load_dataset(data / "squad/dev.json")
    sample, recipe = random.Random(0).sample(whole.examples, len(whole))[:size], f"{title}^foothold=0"
    if title in SENTENCES:
        # The sentences are written once, to a review file that nobody edits, and both readers get them from it.
        if not (review := out / f"sentences-{size}.csv").exists():
            squad.write_review(review, ProbeDataset(sample, whole.input_columns, whole.task))
        recipe = f"{title}^reviewed={str(review)!r}"
    for source, reader in readers.items():
        results = attack_rows(reader, whole, sample, folder := out / f"{source}-{title}-{size}", recipe)
        (threat,) = (run := Run(folder)).plan.threats
        # A question that the source gets wrong has no sentence to pass on, so `released` measures their transfer.
        targets = [source] if title in SENTENCES else NETWORKS
        scores = {target: with_interval(transfer_scores(run, readers[target])[threat]) for target in targets}
        under_attack = [scores.get(network, "-") for network in NETWORKS]
        clean, queries = percent(summarise(run).clean), average(attacked(results), "queries", 0)
        yield [title, source, len(sample), clean, *under_attack, queries]


def main() -> None:
    args = parse_arguments(__doc__, ["released", *SENTENCES, *SEARCHES], "bidaf-match-lstm", rows=100)
    # A change to the package repeats the attacks, and only one to the networks repeats the training too.
    version = source_digest(ROOT / "recipes/paper_readers")
    models, out = args.out.parents[1] / f"paper-readers-{version}", args.out / version
    readers = {network: trained(network, args.data, models / network) for network in NETWORKS}

    def lines() -> Iterator[list[object]]:
        for table in args.tables:
            if table == "released":
                for name in ("addsent.json", "addonesent.json"):
                    yield from released(name, readers, args.data)
            else:
                yield from ours(table, args.rows if table in SENTENCES else SEARCHED_QUESTIONS, readers, args.data, out)

    print_table(["Adversary", "Found against", "Questions", "Clean F1", *NETWORKS, "Queries"], lines())


if __name__ == "__main__":
    main()
