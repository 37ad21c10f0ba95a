"""`defend restore` on the reference classifier.

    python benchmarks/restore.py DATA [people] [DEFENSE:MEASURE]... [--rows N]

DEFENSE is restore, abstain, fine-tune or, except for typos, none. MEASURE is clean, typos1, typos2 or min-edit,
and for restore also marks or news.
"""

import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import pandas
from harness import CLASSIFIER, NO_TIME_LIMIT, attack_rows, attacked, average, parse_arguments, rate, successes

from textattack_probe import check, defend, load_dataset, load_victim
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses import RestoreDefense
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.report.wording import with_interval

# The first rows of one random order judge. The others chose the constants, and calibrate --abstain.
JUDGING, TIMED, FEW_PASSES, FINE_TUNED_ON = 200, 200, 500, 3000


def development_rows(data: Path) -> tuple[ProbeDataset, list[Example]]:
    dataset = load_dataset(data / "sst2/dev.tsv")
    return dataset, draw_sample(dataset.examples, len(dataset.examples), 0)


def model_of(name: str, data: Path, out: Path) -> str | Path:
    if name == "none":
        return CLASSIFIER
    unseen = [(row.texts[0], int(row.truth)) for row in development_rows(data)[1][JUDGING:]]
    options = {
        "restore": {},
        "abstain": {"abstain": True, "calibrate_on": unseen},
        "fine-tune": {"fine_tune": True, "n": FINE_TUNED_ON},
    }
    defend("restore", CLASSIFIER, data / "sst2/train.csv", out=out / name, **options[name])
    return out / name


def clean(name: str, data: Path, out: Path, rows: int) -> Iterator[str]:
    """Each text is new to the defense when it is timed."""
    victim, bare, every = load_victim(model_of(name, data, out)), load_victim(CLASSIFIER), development_rows(data)[1]
    for model in (victim, bare):
        model([row.model_input for row in every[-50:]])
    seconds = [0.0, 0.0]
    for row in every[:TIMED]:
        for place, model in enumerate((victim, bare)):
            started = time.process_time()
            model([row.model_input])
            seconds[place] += time.process_time() - started
    yield f"latency {seconds[0] / seconds[1] - 1:+.0%}"
    judged = every[:JUDGING] if name == "abstain" else every
    answers = victim([row.model_input for row in judged]).argmax(1).tolist()
    right = sum(answer == row.truth for answer, row in zip(answers, judged, strict=True))
    yield f"right {right} of {len(judged)}, abstained {rate(answers.count(victim.abstain_class), len(judged))}"


def typos(name: str, data: Path, out: Path, rows: int, size: int) -> Iterator[str]:
    options = {"threats": [f"typos:{k + 1}" for k in range(size)], "n": rows, "max_seconds": NO_TIME_LIMIT}
    # standard.py has the undefended model's scores.
    with patch("textattack_probe.engine.planning.has_undefended", return_value=False):
        run = check(model_of(name, data, out), data / "sst2/dev.tsv", out=out / f"{name}-{size}-{rows}", **options)
    yield f"clean {with_interval(run.summary.clean)}, {run.summary.attack_seconds / 60:.0f} minutes"
    for threat, score in run.summary.threats.items():
        shares = f"right {with_interval(score)}, abstained {with_interval(score.abstained)}"
        yield f"{threat}: {shares}, wrong {with_interval(score.wrong)}, broken by {score.broken_by}"
    first = [one for one in run.results() if one.threat == "typos:1" and one.clean_score]
    passes = [one.passes for one in first if one.certified]
    yield f"certified {rate(len(passes), rows)}, of {sum(one.state == 'held' for one in first)} held"
    cheap = sum(one <= FEW_PASSES for one in passes)
    yield f"at {fmean(passes or [0]):.0f} passes; within {FEW_PASSES}: {rate(cheap, rows)}"


def marks(name: str, data: Path, out: Path, rows: int) -> Iterator[str]:
    """A right row turns wrong if it does with any of twelve stray marks, each between two letters."""
    victim, generator = load_victim(model_of(name, data, out)), random.Random(0)
    right = [row for row in development_rows(data)[1][:rows] if victim(row.texts).argmax() == row.truth]
    turned = 0
    for row in right:
        text = row.texts[0]
        places = generator.choices([found.start() for found in re.finditer(r"(?<=[a-z])[a-z]", text)], k=12)
        marked = [text[:at] + generator.choice(",'/;") + text[at:] for at in places]
        turned += bool((victim(marked).argmax(1) != row.truth).any())
    yield f"{turned} of {len(right)} right rows turn wrong: {rate(turned, len(right))}"


def news(name: str, data: Path, out: Path, rows: int) -> Iterator[str]:
    """What it changes in clean text of another kind, full of names in lower case. Rows 200 to 399 chose constants."""
    victim, texts = load_victim(model_of(name, data, out)), pandas.read_csv(data / "ag-news.csv").text[:JUDGING]
    changes = [[f"{text[one.start : one.end]} > {one.best}" for one in victim.corrections(text)] for text in texts]
    yield f"{sum(map(bool, changes))} of {len(texts)} rows change"
    yield from (", ".join(own) for own in changes if own)


def min_edit(name: str, data: Path, out: Path, rows: int) -> Iterator[str]:
    dataset, every = development_rows(data)
    victim, folder = load_victim(model_of(name, data, out)), out / f"{name}-min-edit-{rows}"
    results = attacked(attack_rows(victim, dataset, every[:rows], folder, "probe-min-edit^preserve_meaning=False"))
    won = successes(results)
    yield f"flips {len(won)} of {len(results)}, {sum(one.character_edits == 1 for one in won)} with one edit"
    yield f"{average(won, 'character_edits', 2)} edits, {average(results, 'passes', 0)} passes"


def people(data: Path) -> str:
    """On the odd rows of NoisyHate. The defense has no training texts, and was developed on the even rows."""
    defense = RestoreDefense(load_victim(CLASSIFIER), masked_lm=ENGLISH.masked_lm)
    rows = pandas.read_csv(data / "noisyhate.csv")[1::2]
    pairs = zip(rows.clean_version, rows.perturbed_version, strict=True)
    disguised = [(old, new) for old, new in pairs if old.lower().split() != new.lower().split()]
    undone = 0
    for old, new in disguised:
        meant = next(one for one, other in zip(old.split(), new.split(), strict=False) if one != other).lower()
        undone += defense.correct(new).lower().split().count(meant) >= old.lower().split().count(meant)
    return f"undone: {rate(undone, len(disguised))} of {len(disguised)}"


MEASURES = {
    "clean": clean,
    "typos1": lambda *arguments: typos(*arguments, 1),
    "typos2": lambda *arguments: typos(*arguments, 2),
    "min-edit": min_edit,
}

if __name__ == "__main__":
    tables = [f"{name}:{measure}" for name in ("restore", "abstain", "fine-tune") for measure in MEASURES]
    tables += ["restore:marks", "restore:news"]
    measures = MEASURES | {"marks": marks, "news": news}
    args = parse_arguments(__doc__, ["people", "none:clean", "none:min-edit", *tables], "restore")
    for table in args.tables:
        name, _, measure = table.partition(":")
        lines = measures[measure](name, args.data, args.out, args.rows) if measure else [people(args.data)]
        print(table, *lines, sep="\n  ", flush=True)
