"""The classifier defenses, trained on SST-2's training set and judged on its development set.

python benchmarks/defenses.py DATA [explicit] [context] [abstain] [abstain-calibrated] [augment] [--rows N]
"""

import random
from pathlib import Path
from typing import Any

from harness import CLASSIFIER, Row, command, parse_arguments, part_of, print_table, rate, run

from textattack_probe import load_dataset, load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.constraints import ContentWordsOnly
from textattack_probe.text.attacked import new_text
from textattack_probe.transformations import Typos

CORRECTORS = {"explicit": [], "siamese": ["--siamese"], "context": ["--context"]}
# Rows from here on set the correctors' constants, and calibrate `abstain-calibrated`. No attack below uses them.
SEEN_FROM = 400
QUICK_TRAINING = ["-n", 800, "--attack", "probe-char^preserve_meaning=False,max_candidates=8"]
HEADER = ["Defense", "Clean: right", "Clean: abstained", "Harmless typo: right", "Harmless typo: abstained"]
HEADER += ["Replay: restored", "Replay: caught", "Adaptive success", "Negative", "Positive", "Forced"]


def folder_of(name: str, data: Path, out: Path, workers: int = 1) -> Path:
    train = data / "sst2/train.csv"
    if name in CORRECTORS:
        kind, options = "explicit", CORRECTORS[name]
    else:
        kind, options = name.removesuffix("-calibrated"), ["--workers", workers]
        options += ["--calibrate-on", part_of(data, out, SEEN_FROM, 872), *QUICK_TRAINING] * (name != kind)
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


def attack(victim: Any, rows: list[tuple[str, int]], path: Path, goal: str | None = None) -> list[Row]:
    """The unguarded `probe-char` on the rows that the victim gets right, within an audit's query budget."""
    recipe = ProbeChar.build(victim, goal=goal)
    recipe.goal_function.query_budget = 2000
    return [row for row in run(path, lambda: recipe, victim.meter, rows) if row["status"] != "skipped"]


def successes(rows: list[Row]) -> list[tuple[str, int]]:
    return [(*row["perturbed"].values(), row["truth"]) for row in rows if row["status"] == "successful"]


def adaptive(victim: Any, rows: list[tuple[str, int]], path: Path) -> list[str]:
    evading = attack(victim, rows, path.with_suffix(".jsonl"))
    by_class = [[row for row in evading if row["truth"] == label] for label in (0, 1)]
    figures = [rate(len(successes(evading)), len(evading)), *(f"{len(successes(own))}/{len(own)}" for own in by_class)]
    if victim.abstain_class is None:
        return figures
    forcing = attack(victim, rows, path.with_suffix(".force.jsonl"), "force")
    return [*figures, rate(len(successes(forcing)), len(forcing))]


def main() -> None:
    args = parse_arguments(__doc__, ["explicit", "context", "abstain", "abstain-calibrated", "augment"], "defenses")
    every = [(example.texts[0], int(example.truth)) for example in load_dataset(args.data / "sst2/dev.tsv").examples]
    bare = load_victim(CLASSIFIER)
    replayed = successes(attack(bare, every[:200], args.out / "none.jsonl"))

    def line(name: str) -> list[str]:
        victim = load_victim(folder := folder_of(name, args.data, args.out, args.workers))
        rows = every[:SEEN_FROM] if name.endswith("calibrated") else every
        texts = (rows, with_harmless_typos(rows[: 5 * args.rows]), replayed)
        fixed = [figure for own in texts for figure in outcomes(victim, own)]
        return [name, *fixed, *adaptive(victim, every[: args.rows], folder)]

    print_table(HEADER, map(line, args.tables))


if __name__ == "__main__":
    main()
