"""How many of the rows that one typo can break does a check find?

    python benchmarks/single_typos.py DATA [VICTIM:PART:EFFORT]...

VICTIM is sst2, banking or letters, and PART is report, or for sst2 also fit. The effort `thorough` tries every
typo, and the others are measured against it. For sst2 that is slow, so it writes its verdicts to benchmarks/exact.
"""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import transformers
from harness import CLASSIFIER, NO_TIME_LIMIT, average, command, parse_arguments, print_table, rate
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from tokenizers import ByteLevelBPETokenizer

from textattack_probe import check, load_dataset
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.runs.records import Result

VERDICTS = Path(__file__).with_name("exact")
LONGEST = 64
FILES = {"sst2": "sst2/dev.tsv", "banking": "banking77/test.csv", "letters": "banking77/test.csv"}
# Banking77 is sorted by intent.
PARTS = {
    "sst2": {"report": range(400), "fit": range(400, 872)},
    "banking": {"report": range(0, 3080, 8)},
    "letters": {"report": range(2, 3080, 12)},
}


def small_roberta(train: Path, out: Path) -> Path:
    """Two layers and a byte-level tokenizer, from scratch."""
    if not (start := out / "untrained").exists():
        start.mkdir()
        pieces = ByteLevelBPETokenizer()
        texts = [row.texts[0] for row in load_dataset(train).examples]
        pieces.train_from_iterator(texts, 2000, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
        transformers.RobertaTokenizerFast(*pieces.save_model(str(start))).save_pretrained(start)
        shape = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4}
        transformers.set_seed(0)
        transformers.RobertaModel(transformers.RobertaConfig(vocab_size=2000, **shape)).save_pretrained(start)
    command("train", start, train, "--out", out / "roberta", "--epochs", 10, "--learning-rate", 1e-3, "--hold-out", 0)
    return out / "roberta"


def model_of(victim: str, data: Path, out: Path) -> Any:
    train = data / "banking77/train.csv"
    if victim == "letters":
        rows = load_dataset(train).examples
        runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=3)
        pipeline = make_pipeline(runs, LogisticRegression(C=10, max_iter=40))
        return pipeline.fit([row.texts[0] for row in rows], [row.truth.name for row in rows])
    return CLASSIFIER if victim == "sst2" else small_roberta(train, out)


def checked(model: Any, whole: ProbeDataset, numbers: Sequence[int], effort: str, out: Path) -> dict[int, Result]:
    """The results of the short rows that the model gets right, by their place in the file."""
    rows = {number: whole.examples[number] for number in numbers if len(whole.examples[number].texts[0]) <= LONGEST}
    short = ProbeDataset(list(rows.values()), whole.input_columns, whole.task, whole.label_names)
    run = check(model, short, threats="typos:1", n=len(rows), effort=effort, out=out, max_seconds=NO_TIME_LIMIT)
    by_id = {result.id: result for result in run.results() if result.clean_score}
    return {number: by_id[row.id] for number, row in rows.items() if row.id in by_id}


def verdicts_of(results: dict[int, Result]) -> dict[int, str]:
    return {number: "certified" if one.certified else one.state for number, one in results.items()}


def line(table: str, data: Path, out: Path) -> list[object]:
    victim, part, effort = table.split(":")
    model, whole = model_of(victim, data, out), load_dataset(data / FILES[victim])

    def results_at(effort: str) -> dict[int, Result]:
        return checked(model, whole, PARTS[victim][part], effort, out / f"{victim}-{part}-{effort}")

    results, path = results_at(effort), VERDICTS / f"{victim}-{part}.csv"
    if victim != "sst2":  # It is trained here, and so differs from one machine to the next.
        truth = verdicts_of(results_at("thorough"))
    elif effort == "thorough":
        truth = verdicts_of(results)
        path.write_text("row,verdict\n" + "".join(f"{number},{verdict}\n" for number, verdict in truth.items()))
    else:
        truth = {int(row["row"]): row["verdict"] for row in csv.DictReader(path.read_text().splitlines())}
    found = {number for number, result in results.items() if result.state == "broken"}
    breakable = {number for number, verdict in truth.items() if verdict == "broken"}
    if truth.keys() != results.keys() or found - breakable:
        raise SystemExit(f"{table} disagrees with trying every typo. Renew stored verdicts with sst2:PART:thorough.")
    held = [result for number, result in results.items() if number not in found]
    passes = [average(own, "passes", 0) for own in (list(results.values()), held)]
    return [table, len(results), len(breakable), rate(len(found), len(breakable)), *passes]


if __name__ == "__main__":
    efforts = ("thorough", "standard", "quick")
    tables = [f"{victim}:{part}:{effort}" for victim in PARTS for part in PARTS[victim] for effort in efforts]
    args = parse_arguments(__doc__, tables, "single-typos")
    header = ["Table", "Rows right", "Breakable", "Found", "Passes a row", "Passes of a row that holds"]
    print_table(header, (line(table, args.data, args.out) for table in args.tables))
