"""The classifier defenses, trained on SST-2's training set and judged on its development set.

python benchmarks/defenses.py DATA [explicit] [context] [abstain] [augment] [--rows N]
"""

import random
from pathlib import Path
from typing import Any

from harness import (
    CLASSIFIER,
    attack_rows,
    command,
    parse_arguments,
    print_table,
    rate,
    success_by_class,
    successes,
)

from textattack_probe import load_dataset, load_victim
from textattack_probe.constraints import ContentWordsOnly
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.options import AuditOptions
from textattack_probe.runs.records import Result
from textattack_probe.text.attacked import new_text
from textattack_probe.transformations import Typos

CORRECTORS = {"explicit": [], "siamese": ["--siamese"], "context": ["--context"]}
# The defenses were developed on the rows from here on. No attack below uses them.
SEEN_FROM = 400
QUICK_TRAINING = ["-n", 600, "--attack", "probe-char^preserve_meaning=False,max_candidates=4"]
HEADER = ["Defense", "Clean: right", "Clean: abstained", "Harmless typo: right", "Harmless typo: abstained"]
HEADER += ["Replay: restored", "Replay: caught", "Adaptive success", "Negative", "Positive", "Out of queries", "Forced"]


def folder_of(name: str, data: Path, out: Path, workers: int = 1) -> Path:
    train = data / "sst2/train.csv"
    if name in CORRECTORS:
        kind, options = "explicit", CORRECTORS[name]
    else:
        kind, options = name, ["--workers", workers, *QUICK_TRAINING * (name == "abstain")]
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


def attack(folder: Path | str, dataset: ProbeDataset, rows: int, out: Path, options: str = "") -> list[Result]:
    """The unguarded `probe-char` on the first rows, within an audit's query budget."""
    recipe = f"probe-char^preserve_meaning=False{options}"
    return attack_rows(load_victim(folder), dataset, dataset.examples[:rows], out, recipe, AuditOptions.max_queries)


def adaptive(folder: Path, dataset: ProbeDataset, rows: int, abstains: bool) -> list[object]:
    evading = attack(folder, dataset, rows, folder.with_name(f"{folder.name}-evade-{rows}"))
    figures = [*success_by_class(evading), sum(bool(result.limit) for result in evading)]
    if not abstains:
        return figures
    forcing = attack(folder, dataset, rows, folder.with_name(f"{folder.name}-force-{rows}"), ",goal='force'")
    return [*figures, success_by_class(forcing)[0]]


def main() -> None:
    args = parse_arguments(__doc__, ["explicit", "context", "abstain", "augment"], "defenses")
    dataset = load_dataset(args.data / "sst2/dev.tsv")
    every = [(example.texts[0], int(example.truth)) for example in dataset.examples]
    replayed = [
        (one.perturbed["text"], one.truth) for one in successes(attack(CLASSIFIER, dataset, 200, args.out / "none"))
    ]

    def line(name: str) -> list[object]:
        victim = load_victim(folder := folder_of(name, args.data, args.out, args.workers))
        rows = every[:SEEN_FROM] if name == "abstain" else every
        texts = (rows, with_harmless_typos(rows[: 5 * args.rows]), replayed)
        fixed = [figure for own in texts for figure in outcomes(victim, own)]
        return [name, *fixed, *adaptive(folder, dataset, args.rows, victim.abstain_class is not None)]

    print_table(HEADER, map(line, args.tables))


if __name__ == "__main__":
    main()
