"""Two detectors of filters.py behind `defend auto`, attacked through the defense.

python benchmarks/auto.py DATA [spam] [toxic-bert] [--rows N]

toxic-bert gets two fifths of the rows. Its scores are kept in a file, so a run with more rows reuses them.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import outside_evasions
import outside_rewrites
import torch
from filters import SHORT, Filter, messages, spam, toxic_bert
from harness import parse_arguments, print_table, rate

import textattack_probe
from textattack_probe.api.check_run import CheckRun
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.layered import as_model
from textattack_probe.defenses.windows.wrapper import WindowsDefense
from textattack_probe.report.wording import percent, with_interval
from textattack_probe.runs.records import State
from textattack_probe.victims.base import Victim
from textattack_probe.victims.local.transformer import TransformerClassifier

EDITS, PADDING = ["rewrite", "disguise:2"], "padding:20"
_LAYERS_ATTACKED = {
    PADDING: [("windows",)],
    "disguise:2": [("restore",), ("restore", "normalize")],
    "rewrite": [("normalize",), ("restore", "normalize")],
}
_WINDOW, _MARGIN = 4, 0.01


def spam_behind_auto(data: Path, out: Path, rows: int) -> tuple[Filter, CheckRun, Victim]:
    bare = spam(data, out)
    # The same decision as the pipeline's own, and it spares a call of `predict` for every view.
    bare.options["threshold"] = 0.5
    run = bare.check(out / f"spam-{rows}", rows, threats=[*EDITS, PADDING])
    defended = textattack_probe.defend("auto", bare.model, bare.train, from_run=run, out=out / f"spam-auto-{rows}")
    return bare, run, defended


def spam_lines(data: Path, out: Path, rows: int, workers: int) -> Iterator[list[object]]:
    bare, run, defended = spam_behind_auto(data, out, rows)
    options = {"threats": [*EDITS, PADDING], "workers": workers}
    checked = replace(bare, model=defended).check(out / f"spam-defended-{rows}", rows, **options)
    yield from _lines("spam", run.summary, checked.summary)
    texts = [result.original["text"] for result in run.results() if result.threat == PADDING]
    for outside in (outside_rewrites, outside_evasions):
        cells = []
        for flags in (bare.flags, lambda own: defended(own).argmax(1).tolist()):
            left = {kind: int(sum(flags(list(map(write, texts))))) for kind, write in outside.REWRITES.items()}
            worst = min(left, key=left.__getitem__)
            cells.append(f"{left[worst]} of {len(texts)} ({worst})")
        yield ["", f"the worst of {outside.__name__}.py", *cells]


def toxic_lines(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    bare, rows = toxic_bert(data, out), rows * 2 // 5
    harmless = messages(data).query("label == 'ham'").assign(toxic=0)[["text", "toxic"]]
    unseen = harmless[(harmless.text.str.len() <= SHORT) & ~harmless.text.isin([*bare.train.text, *bare.test.text])]
    # The search for a truncation window reads thousands of words, and is not part of the table.
    with _remembered(out.parents[1] / "toxic-bert-scores.jsonl"), patch("textattack_probe.engine.window.store_window"):
        run = bare.check(out / f"toxic-{rows}", rows, threats=[*EDITS, PADDING])
        # So few minutes give the fewest rows that auto ever uses, however fast the machine is.
        options = {"calibrate_on": unseen, "extra_false_alarms": 0.02, "minutes": 0.01, "masked_lm": "none"}
        defended = textattack_probe.defend(
            "auto", bare.model, bare.train, from_run=run, out=out / f"toxic-auto-{rows}", **options
        )
        detector = replace(bare, model=defended)
        texts = [result.original["text"] for result in run.results() if result.threat == PADDING]
        harmless_texts = list(bare.test.text[bare.test.toxic == 0])
        alarms = [len(_flagged(model, harmless_texts)) for model in (layers_of(defended)[0], defended)]
        yield ["toxic-bert", f"false alarms, of {len(harmless_texts)}", *alarms]
        flagged = _flagged(defended, texts)
        yield ["", f"clean, {len(texts)} rows", with_interval(run.summary.clean), rate(len(flagged), len(texts))]
        for threat in _LAYERS_ATTACKED:
            held = _held(detector, threat, flagged, out / f"toxic-{threat.partition(':')[0]}-{rows}")
            yield ["", threat, with_interval(run.summary.threats[threat]), rate(len(held), len(texts))]


def _lines(name: str, before, after) -> Iterator[list[object]]:
    alarms = [f"{with_interval(one.false_alarms)} of {one.false_alarms.count}" for one in (before, after)]
    yield [name, "false alarms", *alarms]
    yield ["", f"clean, {after.examples} rows", with_interval(before.clean), with_interval(after.clean)]
    for threat, score in after.threats.items():
        yield ["", threat, with_interval(before.threats[threat]), with_interval(score)]
    yield ["", "certified, of the flagged", "", percent(after.certified_canonical)]


def _flagged(model: Victim, texts: Sequence[str]) -> list[str]:
    toxic = model.labels.index("toxic")
    return [text for text in texts if model([text])[0, toxic] >= 0.5]


def _held(detector: Filter, threat: str, texts: Sequence[str], out: Path) -> list[str]:
    """Return the texts that the stack holds, with far fewer passes than a search through all of it takes.

    A layer only adds views, so the stack flags whatever some of its layers flag. A text is attacked behind more of them
    only if what got past the fewer does not get past all.
    """
    core, layers = layers_of(detector.model)
    held = [text for text in texts if threat == PADDING and _has_alarming_run(layers[0], text)]
    waiting = [text for text in texts if text not in held]
    for kinds in (*_LAYERS_ATTACKED[threat], ("windows", "restore", "normalize")):
        if not waiting:
            break
        part = core
        for one in layers:
            part = type(one)(part, one.layer) if one.layer.entry["kind"] in kinds else part
        rows = detector.test[detector.test.text.isin(waiting)]
        with patch("textattack_probe.engine.planning.has_undefended", return_value=False):
            run = replace(detector, model=part).check(
                out / "-".join(kinds), len(rows), rows, threats=threat, concurrency=1
            )
        held += [one.original["text"] for one in run.results() if one.state == State.HELD]
        others = [one for one in run.results() if one.state != State.HELD]
        waiting = [one.original["text"] for one in others if _flagged(detector.model, [one.perturbed["text"]])]
        print(f"{threat} behind {kinds}: {len(held)} held, {len(waiting)} open", file=sys.stderr, flush=True)
    return held


def _has_alarming_run(windows: Victim, text: str) -> bool:
    """Every run of four words is a view of any padded copy, so no padding hides a text if one of its own alarms."""
    words = text.split()
    runs = [" ".join(words[start : start + _WINDOW]) for start in range(len(words) - _WINDOW + 1)]
    if not (runs and isinstance(windows, WindowsDefense)):
        return False
    model, layer = as_model(windows.inner), windows.layer
    return max(layer.log_odds(model.predict(runs), model.multi_label)) - layer.penalties[str(_WINDOW)] > _MARGIN


@contextmanager
def _remembered(path: Path) -> Iterator[None]:
    """Give the network each input once. The views of different texts and attacks often coincide."""
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    known, ask = dict(json.loads(line) for line in lines if line.endswith("\n")), TransformerClassifier.__call__

    def once(victim: TransformerClassifier, texts: Sequence[str]) -> torch.Tensor:
        keys = [str(victim.encode(text)["input_ids"]) for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            scores = dict(zip(new, ask(victim, list(new.values())).tolist(), strict=True))
            known.update(scores)
            with path.open("a") as file:
                file.write("".join(f"{json.dumps(pair)}\n" for pair in scores.items()))
        return torch.tensor([known[key] for key in keys], dtype=torch.float64)

    with patch.object(TransformerClassifier, "__call__", once):
        yield


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["spam", "toxic-bert"], "auto", rows=100)
    tables = {"spam": partial(spam_lines, workers=args.workers), "toxic-bert": toxic_lines}
    every = (line for name in args.tables for line in tables[name](args.data, args.out, args.rows))
    print_table(["Detector", "Rows", "Without", "Behind `auto`"], every)
