"""What distractors, rephrasing and word swaps cost and do, and samples of them to label by labels/README.md.

python benchmarks/realism.py DATA [distractors] [rephrase] [swaps] [swap-seconds] [--rows N]
"""

import random
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import pandas
from harness import CLASSIFIER, NO_TIME_LIMIT, READER, attack_rows, attacked, average, parse_arguments, successes
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from textattack_probe import check, load_dataset
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.metrics.audit_view import audit_view
from textattack_probe.report.wording import percent, with_interval
from textattack_probe.runs.store import Run
from textattack_probe.text.changes import find_changes
from textattack_probe.text.passages import added_text

SWAPS, TIMED = 60, 30


def distractors(data: Path, out: Path, rows: int) -> Iterator[str]:
    """`add-sent` on all questions. The fake answers are counted only for those that this call attacks."""
    dataset, fakes, answered = load_dataset(data / "squad/dev.json"), set(), DistractorWriter._answered

    def noting_the_first_fake(*arguments):
        if found := answered(*arguments):
            fakes.add(found[1][0].text)
        return found

    with patch.object(DistractorWriter, "_answered", noting_the_first_fake):
        results = attack_rows(READER, dataset, list(dataset.examples), out / "add-sent", "add-sent")
    figures = audit_view(Run(out / "add-sent")).attacks["add-sent"]
    yield f"F1 {with_interval(figures.worst_case)}, coverage {percent(figures.coverage)}, {len(fakes)} fake answers"
    yield f"{average(attacked(results), 'seconds', 2)} seconds, {average(attacked(results), 'queries')} queries"
    sample = [one for one in random.Random(0).sample(results, len(results)) if one.perturbed != one.original]
    lines = [(one.id, one.original["question"], added_text(one.original, one.perturbed).strip()) for one in sample]
    pandas.DataFrame(lines, columns=["question_id", "question", "sentence"]).to_csv(
        out / "distractors.csv", index=False
    )


def linear(train: Path) -> Pipeline:
    rows = pandas.read_csv(train)
    return make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(rows.iloc[:, 0], rows.iloc[:, 1])


def rephrase(data: Path, out: Path, rows: int) -> Iterator[str]:
    """On the reference classifier, and beside `words:2` on a linear model. Each run's successes are written out."""
    dev = data / "sst2/dev.tsv"
    victims = {
        "distilbert": (CLASSIFIER, ["rephrase"]),
        "linear": (linear(data / "sst2/train.csv"), ["rephrase", "words:2"]),
    }
    for name, (model, threats) in victims.items():
        run = check(model, dev, threats=threats, n=rows, out=out / f"{name}-{rows}", max_seconds=NO_TIME_LIMIT)
        yield f"{name}: clean {with_interval(run.summary.clean)}"
        for threat, score in run.summary.threats.items():
            kinds = {kind: with_interval(one) for kind, one in score.tricks.items()}
            yield f"{threat} {with_interval(score)}, {score.passes:.1f} passes {kinds}"
        broken = [one for one in successes(run.results()) if one.threat == "rephrase"]
        lines = [(int(one.id), one.truth, *one.original.values(), *one.perturbed.values()) for one in broken]
        table = pandas.DataFrame(sorted(lines), columns=["row", "label", "original", "text"])
        table.to_json(out / f"rephrased-{name}.jsonl", orient="records", lines=True)


def swaps(data: Path, out: Path, rows: int) -> Iterator[str]:
    """On a linear model, since the reference classifier falls too seldom to give a sample."""
    model = linear(data / "sst2/train.csv")
    run = check(model, data / "sst2/dev.tsv", threats="words:2", n=rows, out=out / "swaps", max_seconds=NO_TIME_LIMIT)
    yield f"clean {with_interval(run.summary.clean)}, words:2 {with_interval(run.summary.threats['words:2'])}"
    lines = []
    for one in sorted(successes(run.results()), key=lambda one: int(one.id))[:SWAPS]:
        changes = "; ".join(f"{change.old} > {change.new}" for change in find_changes(one.original, one.perturbed))
        lines.append((one.id, changes, one.truth, *one.perturbed.values()))
    pandas.DataFrame(lines, columns=["row", "swaps", "label", "text"]).to_csv(out / "swaps.csv", index=False)


def swap_seconds(data: Path, out: Path, rows: int) -> Iterator[str]:
    dataset, options = load_dataset(data / "sst2/dev.tsv"), {"max_seconds": NO_TIME_LIMIT, "concurrency": 1}
    guarded = attack_rows(CLASSIFIER, dataset, draw_sample(dataset.examples, TIMED, 0), out / "guarded", "probe-word")
    checked = check(CLASSIFIER, dataset, threats="words:2", n=TIMED, out=out / "timed", **options).results()
    for name, results in (("probe-word, guarded", attacked(guarded)), ("words:2", attacked(checked))):
        yield f"{name}: {average(results, 'seconds', 2)} seconds, {len(successes(results))} of {len(results)} fall"


TABLES = {"distractors": distractors, "rephrase": rephrase, "swaps": swaps, "swap-seconds": swap_seconds}

if __name__ == "__main__":
    args = parse_arguments(__doc__, TABLES, "realism", rows=520)
    for table in args.tables:
        print(table, *TABLES[table](args.data, args.out, args.rows), sep="\n  ", flush=True)
