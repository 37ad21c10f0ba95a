"""`defend rerank` on the reference reader, alone and around `augment --distractors`.

python benchmarks/rerank.py DATA [rerank] [augment] [--rows N]
"""

from pathlib import Path

from harness import NO_TIME_LIMIT, READER, parse_arguments, print_table

from textattack_probe import check, defend, load_victim, squad
from textattack_probe.report.wording import number, percent, with_interval

QUESTIONS, DISTRACTORS = 500, 4


def line(name: str, data: Path, out: Path, rows: int) -> list[object]:
    model: str | Path = READER
    train, folder = data / "squad/train.json", out / name
    if name == "augment":
        defend("augment", READER, train, out=(model := out / "trained"), n=QUESTIONS, distractors=DISTRACTORS)
    defend("rerank", model, train, out=folder)
    released = squad.score(load_victim(folder), data / "squad/addsent.json")
    options = {"threats": "distractor", "n": rows, "max_seconds": NO_TIME_LIMIT}
    summary = check(folder, data / "squad/dev.json", out=out / f"{name}-{rows}", **options).summary
    score = summary.threats["distractor"]
    figures = [with_interval(summary.clean), with_interval(score), percent(summary.defense["distractor"].undefended)]
    return [name, number(released.clean_f1, 1), number(released.adversarial_f1, 1), *figures, score.broken_by]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["rerank", "augment"], "rerank", rows=100)
    header = ["Defense", "Clean", "Released addsent.json", "Sample, clean", "distractor", "Undefended", "Broken by"]
    print_table(header, (line(name, args.data, args.out, args.rows) for name in args.tables))
