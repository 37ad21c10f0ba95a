"""BERT Probe's German study: a toxicity classifier on GermEval 2021, attacked and defended on 100 test rows.

    python benchmarks/german.py DATA [DEFENSE]... [DEFENSE:ATTACK]...

DEFENSE is none, explicit or abstain. The comments are abusive, so this prints figures and never a text.
"""

from pathlib import Path

from harness import audit, command, parse_arguments, print_table, successes_by_class

from textattack_probe import load_dataset, load_victim
from textattack_probe.report.wording import number, percent, with_interval

BASE = "distilbert/distilbert-base-german-cased"
_WHITE, _BLACK = "^preserve_meaning=False", "^preserve_meaning=False,ranking='leave-one-out'"
ATTACKS = {
    "char": "probe-char" + _WHITE,
    "char-black-box": "probe-char" + _BLACK,
    "word": "probe-word" + _WHITE,
    "word-black-box": "probe-word" + _BLACK,
}
HEADER = ["Defense", "Attack", "Clean: right", "Clean: abstained", "Success", "Not toxic", "Toxic", "Queries"]
HEADER += ["Replay: restored", "Replay: caught", "Replayed, right: not toxic", "Replayed, right: toxic"]


def model_of(defense: str, data: Path, out: Path, workers: int) -> Path:
    train, folder = data / "germeval/train.csv", out / defense
    if defense == "none" and not (folder / "training.json").exists():
        command("train", BASE, train, "--out", folder)
    elif defense != "none" and not (folder / "defense.json").exists():
        options = ["--language", "de", "-n", 600, "--workers", workers]
        command("defend", defense, model_of("none", data, out, workers), train, "--out", folder, *options)
    return folder


def on_all_rows(folder: Path, data: Path) -> list[str]:
    examples = load_dataset(data / "germeval/test.csv").examples
    answers = load_victim(folder)([example.texts[0] for example in examples]).argmax(1).tolist()
    pairs = [(answer, int(example.truth)) for answer, example in zip(answers, examples, strict=True)]
    groups = [pairs, *([pair for pair in pairs if pair[1] == label] for label in (0, 1))]
    return [*(f"{sum(a == b for a, b in own)}/{len(own)}" for own in groups), f"{answers.count(2)}/{len(answers)}"]


def line(defense: str, attack: str, data: Path, out: Path, workers: int) -> list[object]:
    spec, run = ATTACKS[attack], out / f"{defense}-{attack}"
    options = ["--language", "de", "--max-queries", 1000]
    summary = audit(model_of(defense, data, out, workers), data / "germeval/test.csv", run, 100, [spec], *options)
    figures, declined, replayed = summary.attacks[spec], "-", ["-"] * 4
    if summary.defense:
        replay, declined = summary.defense.replays[spec], percent(summary.defense.lines[1].abstained)
        by_class = [one.right for own in summary.defense.classes.values() for one in own if one.setting == "replayed"]
        replayed = list(map(with_interval, [replay.restored, replay.caught, *by_class]))
    adaptive = [with_interval(figures.success_rate), *successes_by_class(run, spec), number(figures.queries, 0)]
    return [defense, attack, percent(summary.clean), declined, *adaptive, *replayed]


def main() -> None:
    defended = [f"{defense}:{attack}" for defense in ("explicit", "abstain") for attack in ("char", "word")]
    args = parse_arguments(
        __doc__, ["none", "explicit", "abstain", *(f"none:{a}" for a in ATTACKS), *defended], "german"
    )
    models = [name for name in args.tables if ":" not in name]
    clean = [[name, *on_all_rows(model_of(name, args.data, args.out, args.workers), args.data)] for name in models]
    print_table(["Defense", "Right", "Not toxic", "Toxic", "Abstained"], clean)
    chosen = [table.split(":") for table in args.tables if ":" in table]
    print_table(HEADER, [line(*pair, args.data, args.out, args.workers) for pair in chosen])


if __name__ == "__main__":
    main()
