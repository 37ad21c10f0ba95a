"""`defend restore` on the reference classifier.

    python benchmarks/restore.py DATA [people] [clean] [marks] [news] [typos] [min-edit] [--rows N]

min-edit gets a fifth of the rows.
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

TIMED, NEWS = 200, 200  # rows


def development_rows(data: Path) -> tuple[ProbeDataset, list[Example]]:
    """The first 200 rows of this random order judge. The others chose the constants."""
    dataset = load_dataset(data / "sst2/dev.tsv")
    return dataset, draw_sample(dataset.examples, len(dataset.examples), 0)


def defended(data: Path, out: Path) -> Path:
    defend("restore", CLASSIFIER, data / "sst2/train.csv", out=out / "restore")
    return out / "restore"


def clean(data: Path, out: Path, rows: int) -> Iterator[str]:
    """Each text is new to the defense when it is timed."""
    victim, bare, every = load_victim(defended(data, out)), load_victim(CLASSIFIER), development_rows(data)[1]
    for model in (victim, bare):
        model([row.model_input for row in every[-50:]])
    seconds = [0.0, 0.0]
    for row in every[:TIMED]:
        for place, model in enumerate((victim, bare)):
            started = time.process_time()
            model([row.model_input])
            seconds[place] += time.process_time() - started
    yield f"latency {seconds[0] / seconds[1] - 1:+.0%}"
    for name, model in (("defended", victim), ("undefended", bare)):
        answers = model([row.model_input for row in every]).argmax(1).tolist()
        right = sum(answer == row.truth for answer, row in zip(answers, every, strict=True))
        yield f"{name}: right {right} of {len(every)}"


def typos(data: Path, out: Path, rows: int) -> Iterator[str]:
    options = {"threats": "typos:1", "n": rows, "max_seconds": NO_TIME_LIMIT, "out": out / f"restore-1-{rows}"}
    # standard.py has the undefended model's scores.
    with patch("textattack_probe.engine.planning.has_undefended", return_value=False):
        run = check(defended(data, out), data / "sst2/dev.tsv", **options)
    score, passes = run.summary.threats["typos:1"], [one.passes for one in run.results() if one.certified]
    yield f"clean {with_interval(run.summary.clean)}, typos:1 {with_interval(score)}"
    yield f"certified {len(passes)} of {score.held} held, at {fmean(passes or [0]):.0f} passes"


def marks(data: Path, out: Path, rows: int) -> Iterator[str]:
    """A right row turns wrong if it does with any of twelve stray marks, each between two letters."""
    victim, generator = load_victim(defended(data, out)), random.Random(0)
    right = [row for row in development_rows(data)[1][:rows] if victim(row.texts).argmax() == row.truth]
    turned = 0
    for row in right:
        text = row.texts[0]
        places = generator.choices([found.start() for found in re.finditer(r"(?<=[a-z])[a-z]", text)], k=12)
        marked = [text[:at] + generator.choice(",'/;") + text[at:] for at in places]
        turned += bool((victim(marked).argmax(1) != row.truth).any())
    yield f"{turned} of {len(right)} right rows turn wrong: {rate(turned, len(right))}"


def news(data: Path, out: Path, rows: int) -> Iterator[str]:
    """What it changes in clean text of another kind, full of names in lower case. Rows 200 to 399 chose constants."""
    victim, texts = load_victim(defended(data, out)), pandas.read_csv(data / "ag-news.csv").text[:NEWS]
    changes = [[f"{text[one.start : one.end]} > {one.best}" for one in victim.corrections(text)] for text in texts]
    yield f"{sum(map(bool, changes))} of {len(texts)} rows change"
    yield from (", ".join(own) for own in changes if own)


def min_edit(data: Path, out: Path, rows: int) -> Iterator[str]:
    (dataset, every), rows = development_rows(data), max(1, rows // 5)
    victim, folder = load_victim(defended(data, out)), out / f"restore-min-edit-{rows}"
    results = attacked(attack_rows(victim, dataset, every[:rows], folder, "probe-min-edit^preserve_meaning=False"))
    won = successes(results)
    yield f"flips {len(won)} of {len(results)}, {sum(one.character_edits == 1 for one in won)} with one edit"
    yield f"{average(won, 'character_edits', 2)} edits, {average(results, 'passes', 0)} passes"


def people(data: Path, out: Path, rows: int) -> Iterator[str]:
    """On the odd rows of NoisyHate. The defense has no training texts, and was developed on the even rows."""
    defense = RestoreDefense(load_victim(CLASSIFIER), masked_lm=ENGLISH.masked_lm)
    comments = pandas.read_csv(data / "noisyhate.csv")[1::2]
    pairs = zip(comments.clean_version, comments.perturbed_version, strict=True)
    disguised = [(old, new) for old, new in pairs if old.lower().split() != new.lower().split()]
    undone = 0
    for old, new in disguised:
        meant = next(one for one, other in zip(old.split(), new.split(), strict=False) if one != other).lower()
        undone += defense.correct(new).lower().split().count(meant) >= old.lower().split().count(meant)
    yield f"undone: {rate(undone, len(disguised))} of {len(disguised)}"


MEASURES = {"people": people, "clean": clean, "marks": marks, "news": news, "typos": typos, "min-edit": min_edit}

if __name__ == "__main__":
    args = parse_arguments(__doc__, MEASURES, "restore", rows=100)
    for name in args.tables:
        print(name, *MEASURES[name](args.data, args.out, args.rows), sep="\n  ", flush=True)
