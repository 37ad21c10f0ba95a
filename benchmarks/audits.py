"""Whole audits, and the audit's own overhead.

    python benchmarks/audits.py DATA [sst2] [squad] [imdb] [ag-news] [mnli]

The overhead is all of the command's time outside the attacks, loading the models included. Start from an empty --out.
"""

import time
from pathlib import Path

from harness import CLASSIFIER, READER, TINY_BERT, audit, command, parse_arguments, part_of, print_table

from textattack_probe.report.wording import number, percent, with_interval

ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"


def topic_model(data: Path, out: Path) -> tuple[Path, Path]:
    """A model trained on four in five of the rows, and the other rows."""
    header, *rows = (data / "ag-news.csv").read_text().splitlines(keepends=True)
    (out / "ag-news-train.csv").write_text("".join([header, *(row for n, row in enumerate(rows) if n % 5)]))
    (out / "ag-news-test.csv").write_text("".join([header, *rows[::5]]))
    options = ["--out", out / "ag-news-model", "--learning-rate", 3e-4, "--hold-out", 0]
    command("train", TINY_BERT, out / "ag-news-train.csv", *options)
    return out / "ag-news-model", out / "ag-news-test.csv"


def lines(name: str, data: Path, out: Path, workers: int) -> list[list[object]]:
    model, rows, size, attacks = {
        "sst2": lambda: (CLASSIFIER, part_of(data, out, 0, 200), 200, []),
        "squad": lambda: (READER, data / "squad/dev.json", 100, []),
        "imdb": lambda: (CLASSIFIER, data / "imdb.csv", 20, ["probe-char^max_candidates=2,max_words=10"]),
        "ag-news": lambda: (*topic_model(data, out), 20, ["probe-char"]),
        "mnli": lambda: (ENTAILMENT, data / "mnli.csv", 10, ["probe-char^protect='premise'"]),
    }[name]()
    started = time.perf_counter()
    summary, view = audit(model, rows, out / name, size, attacks, workers=workers)
    overhead = (time.perf_counter() - started) / summary.attack_seconds - 1
    whole = [name, size, percent(summary.clean), "all", with_interval(view.worst_case), "", "", summary.errors]
    return [
        [*whole, f"{summary.attack_seconds:.0f}", f"{overhead:.1%}" if workers == 1 else "-"],
        *(
            ["", "", "", spec, with_interval(one.worst_case), with_interval(one.success_rate), number(one.passes, 0)]
            for spec, one in view.attacks.items()
        ),
    ]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["sst2", "squad", "imdb", "ag-news", "mnli"], "audits")
    header = ["Data", "Rows", "Clean", "Attack", "Under attack", "Success", "Passes", "Errors", "Seconds", "Overhead"]
    print_table(header, [line for name in args.tables for line in lines(name, args.data, args.out, args.workers)])
