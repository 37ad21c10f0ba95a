"""The threat `distractor` on the reference reader, undefended and behind `rerank`.

python benchmarks/distractor.py DATA [sense] [seeds] [demo] [rerank] [costs] [joined] [--rows N]
"""

import shelve
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import pandas
from harness import NO_TIME_LIMIT, READER, attacked, average, parse_arguments, source_digest, successes

import textattack_probe
from textattack_probe import check, defend, load_dataset, load_victim
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.defenses import RerankDefense
from textattack_probe.distractors.in_context import ContextualWriter
from textattack_probe.distractors.placements import as_clause
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.report.wording import percent, with_interval
from textattack_probe.text.passages import added_text
from textattack_probe.transformations.plant_distractor import SENTENCES
from textattack_probe.victims.local.extractive import ExtractiveReader

LABELLED = 100
# How a clause can follow the passage's last word. The threat knows only the first two.
JOINTS = ("; {}.", ", and {}.", " ({}).", " - {}.", ", whereas {}.", " {}.")


def questions(data: Path, rows: int) -> ProbeDataset:
    """The same questions under every seed."""
    whole = load_dataset(data / "squad/dev.json")
    return ProbeDataset(draw_sample(whole.examples, rows, 0), whole.input_columns, whole.task, whole.label_names)


def run(model: str | Path, dataset: ProbeDataset, out: Path, seed: int = 0):
    options = {"n": len(dataset), "seed": seed, "max_seconds": NO_TIME_LIMIT, "concurrency": 1}
    return check(model, dataset, threats="distractor", out=out.with_name(f"{out.name}-{len(dataset)}"), **options)


def scores(finished) -> str:
    score, results = finished.summary.threats["distractor"], attacked(finished.results())
    return (
        f"clean {with_interval(finished.summary.clean)}, distractor {with_interval(score)}, {score.undecided} "
        f"undecided, coverage {percent(score.coverage)}, {average(results, 'queries')} queries"
    )


def sense(data: Path, out: Path, rows: int) -> Iterator[str]:
    """Successes to label by labels/README.md. It takes more questions, since not all of them fall."""
    finished = run(READER, dataset := questions(data, rows * 13 // 10), out / "seed-0")
    fallen = {one.id: one for one in successes(finished.results())}
    first = [fallen[example.id] for example in dataset.examples if example.id in fallen][:LABELLED]
    lines = [(one.id, one.original["question"], added_text(one.original, one.perturbed)) for one in first]
    pandas.DataFrame(lines, columns=["question_id", "question", "sentence"]).to_csv(out / "successes.csv", index=False)
    yield f"{len(dataset)} questions: {scores(finished)}"


def seeds(data: Path, out: Path, rows: int) -> Iterator[str]:
    runs = [run(READER, questions(data, rows), out / f"seed-{seed}", seed) for seed in (0, 1)]
    yield from map(scores, runs)
    first, second = ({one.id: one for one in finished.results()} for finished in runs)
    yield f"the same state for {sum(first[key].state == second[key].state for key in first)} of {len(first)}"


def demo(data: Path, out: Path, rows: int) -> Iterator[str]:
    yield scores(run(READER, load_dataset("sample-questions"), out / "demo"))


def rerank(data: Path, out: Path, rows: int) -> Iterator[str]:
    defend("rerank", READER, "sample-questions", out=out / "reranked")
    yield scores(run(out / "reranked", questions(data, rows), out / "rerank"))


def f1(reader, example, *contexts: str) -> float:
    """The worst over the clean passage and the others."""
    question, clean = example.texts
    return 100 * min(example.truth.f1(one.answer) for one in reader([(question, one) for one in (clean, *contexts)]))


def costs(data: Path, out: Path, rows: int) -> Iterator[str]:
    """What `rerank` does to all clean questions, and to the released distractors of the sampled ones."""
    defended, every = RerankDefense(bare := load_victim(READER)), load_dataset(data / "squad/dev.json").examples
    changed = [one for one in every if defended.as_read(*one.texts) != one.texts[1]]
    loss = sum(f1(bare, one) - f1(defended, one) for one in changed) / len(every)
    yield f"{len(changed)} of {len(every)} clean passages change, for a loss of {loss:.1f} F1"
    released, sample = load_dataset(data / "squad/addsent.json").examples, questions(data, rows).examples
    copies = {one.id: [copy.texts[1] for copy in released if copy.id.startswith(f"{one.id}-")] for one in sample}
    for name, reader in (("undefended", bare), ("rerank", defended)):
        yield f"addsent.json, {name}: {mean(f1(reader, one, *copies[one.id]) for one in sample):.1f}"


def joined(data: Path, out: Path, rows: int) -> Iterator[str]:
    """Each question's first distractor at the end of its passage, with no search."""
    defended, writer = RerankDefense(bare := load_victim(READER)), ContextualWriter("all", SENTENCES)
    written = {one: writer.distractors(*one.texts, one.truth)[:1] for one in questions(data, rows).examples}

    def planted(context: str, sentence: str, joint: str | None) -> str:
        if joint is None:
            return f"{context} {sentence}"
        return context.rstrip().removesuffix(".") + joint.format(as_clause(sentence, context))

    for reader, joints in ((bare, (None, JOINTS[0])), (defended, (None, *JOINTS))):
        for joint in joints:
            each = (f1(reader, one, *(planted(one.texts[1], text, joint) for text in written[one])) for one in written)
            yield f"{'undefended' if reader is bare else 'rerank'}, {joint or 'apart'!r}: {mean(each):.1f}"


def remembered(store: shelve.Shelf, folder: str) -> Callable:
    """Keep answers on disk for as long as one folder of the package stays the same."""
    version = source_digest(Path(textattack_probe.__file__).parent / folder)

    def recall(key: tuple, compute: Callable):
        if (name := repr((version, key))) not in store:
            store[name] = compute()
        return store[name]

    return recall


TABLES = {"sense": sense, "seeds": seeds, "demo": demo, "rerank": rerank, "costs": costs, "joined": joined}

if __name__ == "__main__":
    args = parse_arguments(__doc__, TABLES, "distractor", rows=100)
    read, write = ExtractiveReader.__call__, ContextualWriter.distractors
    with shelve.open(args.out.parents[1] / "distractor-cache") as store:
        answers, sentences = remembered(store, "victims/local"), remembered(store, "distractors")

        def read_once(reader, pairs):
            return [answers((reader.no_answer, *pair), lambda pair=pair: read(reader, [pair])[0]) for pair in pairs]

        def write_once(writer, *row):
            return sentences((writer.seed, *row), lambda: write(writer, *row))

        with (
            patch.object(ExtractiveReader, "__call__", read_once),
            patch.object(ContextualWriter, "distractors", write_once),
        ):
            for table in args.tables:
                print(table, *TABLES[table](args.data, args.out, args.rows), sep="\n  ", flush=True)
