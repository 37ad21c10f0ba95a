"""The classifier defenses, trained on SST-2's training set and judged on its development set.

python benchmarks/defenses.py DATA [explicit] [context] [abstain] [abstain-calibrated] [augment]
"""

import random
from pathlib import Path
from typing import Any

from harness import CLASSIFIER, audit, command, parse_arguments, part_of, print_table, rate, successes_by_class

from textattack_probe import load_dataset, load_victim
from textattack_probe.constraints import ContentWordsOnly
from textattack_probe.report.wording import with_interval
from textattack_probe.text.attacked import new_text
from textattack_probe.transformations import Typos

CORRECTORS = {"explicit": [], "siamese": ["--siamese"], "context": ["--context"]}
# Rows from here on set the correctors' constants, and calibrate `abstain-calibrated`. No attack below uses them.
SEEN_FROM = 400
EVADE, FORCE = "probe-char^preserve_meaning=False", "probe-char^preserve_meaning=False,goal='force'"
HEADER = ["Defense", "Clean: right", "Clean: abstained", "Harmless typo: right", "Harmless typo: abstained"]
HEADER += ["Replay: restored", "Replay: caught", "Adaptive success", "Negative", "Positive", "Forced"]


def folder_of(name: str, data: Path, out: Path, workers: int = 1) -> Path:
    train = data / "sst2/train.csv"
    if name in CORRECTORS:
        kind, options = "explicit", CORRECTORS[name]
    else:
        kind, options = name.removesuffix("-calibrated"), ["--workers", workers]
        options += ["--calibrate-on", part_of(data, out, SEEN_FROM, 872)] * (name != kind)
    command("defend", kind, CLASSIFIER, train, "--out", out / name, *options)
    return out / name


def with_harmless_typos(rows: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Each text with one random typo in a content word, where the undefended model is right with it and without."""
    victim, generator, kept = load_victim(CLASSIFIER), random.Random(0), []
    for text, label in rows:
        if typos := Typos(max_candidates=4)(new_text({"text": text}), [ContentWordsOnly(min_length=4)]):
            typo = generator.choice(typos).text
            kept += [(typo, label)] * (victim([text, typo]).argmax(1).tolist() == [label, label])
    return kept


def outcomes(victim: Any, rows: list[tuple[str, int]]) -> list[str]:
    answers = victim([text for text, _ in rows]).argmax(1).tolist()
    right = sum(answer == label for answer, (_, label) in zip(answers, rows, strict=True))
    return [f"{right / len(rows):.2%} of {len(rows)}", rate(answers.count(victim.abstain_class), len(rows))]


def attacked(folder: Path, first_rows: Path, abstains: bool, workers: int) -> list[str]:
    run = folder.with_name(f"{folder.name}-audit")
    summary = audit(folder, first_rows, run, 200, [EVADE, *[FORCE] * abstains], "--workers", workers)
    replay, attacks = summary.defense.replays[EVADE], summary.attacks
    return [
        *map(with_interval, (replay.restored, replay.caught, replay.adaptive_success)),
        *successes_by_class(run, EVADE),
        with_interval(attacks[FORCE].success_rate if abstains else None),
    ]


def main() -> None:
    args = parse_arguments(__doc__, ["explicit", "context", "abstain", "abstain-calibrated", "augment"], "defenses")
    every = [(example.texts[0], int(example.truth)) for example in load_dataset(args.data / "sst2/dev.tsv").examples]
    lines = [["none", *outcomes(load_victim(CLASSIFIER), rows)] for rows in (every, every[:SEEN_FROM])]
    for name in args.tables:
        victim = load_victim(folder := folder_of(name, args.data, args.out, args.workers))
        rows = every[:SEEN_FROM] if name.endswith("calibrated") else every
        lines.append([name, *outcomes(victim, rows), *outcomes(victim, with_harmless_typos(rows))])
        first_rows = part_of(args.data, args.out, 0, 200)
        lines[-1] += attacked(folder, first_rows, bool(victim.abstain_class), args.workers)
    print_table(HEADER, lines)


if __name__ == "__main__":
    main()
