"""Adversarial training of the reference reader on 2,000 questions of SQuAD's training set.

python benchmarks/reader_training.py DATA [none] [add-sent] [add-sent-diverse]
"""

from pathlib import Path

from harness import READER, audit, command, parse_arguments, print_table
from readers import attack, with_interval

from textattack_probe import load_victim, squad

QUESTIONS = 2000


def line(adversary: str, data: Path, out: Path, workers: int) -> list[object]:
    model, train = READER, data / "squad/train.json"
    if adversary != "none":
        model, run = out / f"trained-on-{adversary}", out / f"training-{adversary}"
        audit(READER, train, run, QUESTIONS, [adversary], "--workers", workers)
        command("defend", "augment", READER, train, "--from-run", run, "--out", model)
    victim = load_victim(model)
    released = squad.score(victim, data / "squad/addsent.json")
    name = "distilbert" if adversary == "none" else model.name
    runs = [attack(victim, recipe, data, out / f"{name}-{recipe}.jsonl") for recipe in ("add-sent", "add-sent-mod")]
    adaptive = [with_interval([min(row["f1"]) for row in rows]) for rows in runs]
    return [adversary, f"{released.clean_f1:.1f}", f"{released.adversarial_f1:.1f}", *adaptive]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["none", "add-sent", "add-sent-diverse"], "readers")
    lines = [line(name, args.data, args.out, args.workers) for name in args.tables]
    print_table(["Trained on", "Clean", "Released addsent.json", "add-sent", "add-sent-mod"], lines)
