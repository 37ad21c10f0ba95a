"""`defend windows` on the detectors of filters.py, alone and with `restore` around it.

python benchmarks/windows.py DATA [spam] [toxicity] [spam+restore] [toxicity+restore] [--rows N]
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import regex
from filters import FILTERS
from harness import parse_arguments, print_table

import textattack_probe
from textattack_probe.defenses.base import layers_of
from textattack_probe.engine.undefended import latencies
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.report.wording import percent, with_interval

# An attacker who knows that sentences are read apart leaves out their full stops and capitals.
RUN_ON = [regex.sub(r"[.,?]", "", sentence.lower()) for sentence in ENGLISH.padding]


def lines(name: str, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    core, _, outer = name.partition("+")
    bare = FILTERS[core](data, out)
    options = {key: value for key, value in bare.options.items() if key != "blur"}
    defended = textattack_probe.defend("windows", bare.model, bare.train, out=out / f"{core}-windows", **options)
    if outer:
        defended = textattack_probe.defend(outer, out / f"{core}-windows", bare.train, out=out / name)
    detector = replace(bare, model=defended)
    paddings = {"bundled": None, "run-on": RUN_ON, "the data's": "data"}
    for source, padding in paddings.items():
        threats = ["padding:20"] if padding else ["disguise:2", "padding:20"]
        run = detector.check(out / f"{name}-{source}-{rows}", rows, threats=threats, padding=padding)
        summary = run.summary
        if not padding:
            yield [
                name,
                "false alarms",
                with_interval(summary.undefended_false_alarms),
                with_interval(summary.false_alarms),
            ]
            yield ["", "clean", percent(summary.defense["clean"].undefended), with_interval(summary.clean)]
            yield ["", "window", "", summary.window]
        for threat, score in summary.threats.items():
            yield ["", f"{threat}, {source}", percent(summary.defense[threat].undefended), with_interval(score)]
    texts = [{"text": text} for text in bare.test.text[:50]]
    both = [layers_of(defended)[0], defended]
    yield ["", "milliseconds", *(f"{1000 * one:.1f}" for one in latencies(both, texts, 600))]


if __name__ == "__main__":
    args = parse_arguments(__doc__, [*FILTERS, *(f"{name}+restore" for name in FILTERS)], "windows", rows=100)
    every = (line for name in args.tables for line in lines(name, args.data, args.out, args.rows))
    print_table(["Detector", "Rows", "Without", "Defended"], every)
