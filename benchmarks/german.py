"""BERT Probe's German study: a toxicity classifier on GermEval 2021, attacked and defended on 50 test rows.

    python benchmarks/german.py DATA [DEFENSE]... [DEFENSE:ATTACK]...

DEFENSE is none, explicit, siamese or abstain. The comments are abusive, so this never prints a text.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from harness import audit, command, parse_arguments, print_table, rate

from textattack_probe import load_dataset, load_victim
from textattack_probe.datasets.rows import Example
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.report.wording import number, with_interval
from textattack_probe.runs.records import REPLAYED, UNDEFENDED, Result
from textattack_probe.runs.store import Run
from textattack_probe.utils.files import replacing
from textattack_probe.utils.spreadsheet import write_csv

BASE = "distilbert/distilbert-base-german-cased"
_WHITE, _BLACK = "^preserve_meaning=False", "^preserve_meaning=False,ranking='leave-one-out'"
ATTACKS = {
    "char": "probe-char" + _WHITE,
    "char-black-box": "probe-char" + _BLACK,
}
DEFENSES = {"explicit": ["explicit"], "siamese": ["explicit", "--siamese"], "abstain": ["abstain"]}
ROWS, QUERIES, TRAINING_ROWS, CALIBRATION_ROWS, ABSTAIN = 50, 500, 300, 300, 2
MOST_WORDS, EPOCHS = 50, 2
CLASSES = ["Not toxic", "Toxic"]


def write_rows(path: Path, rows: Iterable[Example]) -> None:
    with replacing(path) as file:
        write_csv(file, ["text", "label"], ([row.texts[0], int(row.truth)] for row in rows))


def keep_short_comments(data: Path, out: Path) -> None:
    """The few long comments would take most of the time."""
    for name in ("train.csv", "test.csv"):
        rows = load_dataset(data / "germeval" / name).examples
        write_rows(out / name, (row for row in rows if len(row.texts[0].split()) <= MOST_WORDS))


def split_test(out: Path) -> tuple[list[Example], list[Example]]:
    """The rows that judge, the audits' sample first among them, and the rows that set the threshold of `abstain`."""
    examples = load_dataset(out / "test.csv").examples
    drawn = draw_sample(examples, len(examples), 0)
    return drawn[:-CALIBRATION_ROWS], drawn[-CALIBRATION_ROWS:]


def model_of(defense: str, out: Path, workers: int) -> Path:
    train, folder = out / "train.csv", out / defense
    if defense == "none" and not (folder / "training.json").exists():
        command("train", BASE, train, "--out", folder, "--epochs", EPOCHS, "--hold-out", 0)
    elif defense != "none" and not (folder / "defense.json").exists():
        options = ["--out", folder, "--language", "de", "--workers", workers]
        if defense == "abstain":
            write_rows(unseen := out / "calibration.csv", split_test(out)[1])
            quick = f"{ATTACKS['char']},max_candidates=4"
            options += ["-n", TRAINING_ROWS, "--attack", quick, "--calibrate-on", unseen]
        command("defend", *DEFENSES[defense], model_of("none", out, workers), train, *options)
    return folder


def clean(folder: Path, out: Path) -> list[str]:
    examples = split_test(out)[0]
    answers = load_victim(folder)([example.texts[0] for example in examples]).argmax(1).tolist()
    pairs = [(answer, int(example.truth)) for answer, example in zip(answers, examples, strict=True)]
    right = [[answer == truth for answer, truth in pairs if truth == label] for label in (0, 1)]
    shares = [rate(sum(map(sum, right)), len(pairs)), *(f"{sum(own)}/{len(own)}" for own in right)]
    return [*shares, rate(answers.count(ABSTAIN), len(pairs))]


def shares(results: list[Result], counts: Callable[[Result], bool]) -> list[str]:
    """Of all the results, and then of each class."""
    by_class = [[counts(result) for result in results if result.truth == label] for label in (0, 1)]
    return [rate(sum(map(sum, by_class)), len(results)), *(f"{sum(own)}/{len(own)}" for own in by_class)]


def attack(defense: str, name: str, out: Path, workers: int) -> list[object]:
    spec, run = ATTACKS[name], out / f"{defense}-{name}"
    if defense != "none" and not (run / UNDEFENDED).exists():
        # The audit would repeat this attack. It checks that the copy has the same model, rows and options.
        attack("none", name, out, workers)
        shutil.copytree(out / f"none-{name}", run / UNDEFENDED)
    model = model_of(defense, out, workers)
    options = {"language": "de", "max_queries": QUERIES, "workers": workers}
    figures = audit(model, out / "test.csv", run, ROWS, [spec], **options)[1].attacks[spec]
    attacked = [result for result in Run(run).results() if result.status in ("succeeded", "failed")]
    stopped = sum(result.limit == "queries" for result in attacked)
    costs = [number(figures.word_edits, 1), number(figures.queries, 0), number(figures.passes, 0), stopped]
    won = shares(attacked, lambda result: result.status == "succeeded")
    return [defense, name, *won, with_interval(figures.worst_case), *costs]


def replays(defense: str, name: str, out: Path) -> Iterator[list[object]]:
    run = out / f"{defense}-{name}"
    won = {result.id for result in Run(run / UNDEFENDED).results() if result.status == "succeeded"}
    results = [result for result in Run(run / REPLAYED).results() if result.id in won]
    yield [defense, name, "restored", *shares(results, lambda result: result.output == result.truth)]
    if defense == "abstain":
        yield [defense, name, "caught", *shares(results, lambda result: result.output == ABSTAIN)]


def main() -> None:
    tables = ["none", *DEFENSES, *(f"none:{name}" for name in ATTACKS), *(f"{name}:char" for name in DEFENSES)]
    args = parse_arguments(__doc__, tables, "german")
    keep_short_comments(args.data, args.out)
    model = partial(model_of, out=args.out, workers=args.workers)
    if names := [name for name in args.tables if ":" not in name]:
        print_table(["Defense", "Right", *CLASSES, "Abstained"], ([n, *clean(model(n), args.out)] for n in names))
    if chosen := [table.split(":") for table in args.tables if ":" in table]:
        header = ["Defense", "Attack", "Success", *CLASSES, "Robust", "Words", "Queries", "Passes", "Out of queries"]
        print_table(header, [attack(*pair, args.out, args.workers) for pair in chosen])
    if replayed := [line for defense, name in chosen if defense != "none" for line in replays(defense, name, args.out)]:
        print_table(["Defense", "Attack", "Replayed", "All", *CLASSES], replayed)


if __name__ == "__main__":
    main()
