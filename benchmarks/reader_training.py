"""Adversarial training of the reference reader, with one distractor for each training question.

python benchmarks/reader_training.py DATA [none] [add-sent] [add-sent-diverse]
"""

from pathlib import Path

from harness import READER, audit, command, parse_arguments, print_table

from textattack_probe import load_victim, squad
from textattack_probe.defenses.folders import NETWORK
from textattack_probe.report.wording import with_interval

QUESTIONS = 700
ATTACKS = ["add-sent", "add-sent-mod"]


def line(adversary: str, data: Path, out: Path, workers: int) -> list[object]:
    model: str | Path = READER
    if adversary != "none":
        options = ["-n", QUESTIONS, "--attack", f"{adversary}^max_candidates=1", "--workers", workers]
        command("defend", "augment", READER, data / "squad/train.json", "--out", out / adversary, *options)
        model = out / adversary / NETWORK
    released = squad.score(load_victim(model), data / "squad/addsent.json")
    _, view = audit(model, data / "squad/dev.json", out / f"{adversary}-audit", 100, ATTACKS, workers=workers)
    adaptive = [with_interval(view.attacks[attack].worst_case) for attack in ATTACKS]
    return [adversary, f"{released.clean_f1:.1f}", f"{released.adversarial_f1:.1f}", *adaptive]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["none", "add-sent", "add-sent-diverse"], "reader-training")
    lines = (line(name, args.data, args.out, args.workers) for name in args.tables)
    print_table(["Trained on", "Clean", "Released addsent.json", *ATTACKS], lines)
