"""Models behind HTTP, on 127.0.0.1: a flaky server, a slow one, and SmolLM2 in llama.cpp.

    python benchmarks/servers.py DATA [flaky] [latency] [smollm] [--rows N]

The first two serve a linear model that is trained here, since it costs almost nothing beside the wait.
Start them from an empty --out. The last needs `llama-server` on the path, and `pip install gguf`.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from checks import HEADER, lines
from harness import NO_TIME_LIMIT, parse_arguments, print_table
from llama_server import llama_server
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

import textattack_probe
from textattack_probe.api.check_run import CheckRun
from textattack_probe.report.wording import percent

sys.path.append(str(Path(__file__).parents[1]))
from tests.servers import Flaky, endpoint, serving

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = "Review: {text}\n\nIs the review positive or negative?"
SHAPES = {"batched": {}, "one text a request": {"body": {"text": "{text}"}}}


def cheap_model(data: Path) -> Callable[[list[str]], list[float]]:
    """Logistic regression on a text's runs of three and four characters. It gives the probability of class 1."""
    examples = textattack_probe.load_dataset(data / "sst2/train.csv").examples
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(3, 4))
    counts = counter.fit_transform(example.texts[0] for example in examples)
    model = LogisticRegression(C=0.05, max_iter=1000).fit(counts, [int(example.truth) for example in examples])
    weights, split = (
        dict(zip(counter.get_feature_names_out(), model.coef_[0].tolist(), strict=True)),
        counter.build_analyzer(),
    )

    def predict(texts: list[str]) -> list[float]:
        logits = (model.intercept_[0] + sum(weights.get(run, 0) for run in split(text)) for text in texts)
        return [1 / (1 + math.exp(-logit)) for logit in logits]

    return predict


def check(model: Any, data: Path, out: Path, rows: int, **options: Any) -> CheckRun:
    return textattack_probe.check(model, data / "sst2/dev.tsv", n=rows, out=out, max_seconds=NO_TIME_LIMIT, **options)


def agreeing(first: CheckRun, second: CheckRun) -> str:
    """Results that are the same in every field but their seconds."""
    theirs = {(one.id, one.threat): replace(one, seconds=0) for one in second.results()}
    same = sum(theirs.get((one.id, one.threat)) == replace(one, seconds=0) for one in first.results())
    return f"{same} of {len(theirs)}"


def flaky(data: Path, out: Path, rows: int) -> None:
    def table() -> Iterator[list[object]]:
        model = cheap_model(data)
        local = check(model, data, out / "local", rows, concurrency=1)
        for name, shape in SHAPES.items():
            with serving(faulty := Flaky(endpoint(model), share=0.1, stall=3)) as server:
                run = check(server.url, data, out / f"flaky {name}", rows, timeout=2, **shape)
            undecided = [sum(score.undecided for score in one.summary.threats.values()) for one in (run, local)]
            faults = {fault: count for fault, count in faulty.faults.items() if fault}
            yield [name, len(server.requests), faults, agreeing(run, local), run.summary.errors, *undecided]

    print_table(["Body", "Requests", "Faults", "As the function's", "Errors", "Undecided", "The function's"], table())


def latency(data: Path, out: Path, rows: int) -> None:
    def timed(name: str, concurrency: int) -> tuple[CheckRun, float, int]:
        with serving(endpoint(model, latency=0.1)) as server:
            started = time.perf_counter()
            options = {"threats": "typos:1", "concurrency": concurrency, **SHAPES[name]}
            # One text a request takes ten times as long, so it gets fewer rows.
            run = check(server.url, data, out / f"{name} {concurrency}", rows // (5 if SHAPES[name] else 1), **options)
            return run, time.perf_counter() - started, len(server.requests)

    def table() -> Iterator[list[object]]:
        for name in SHAPES:
            (serial, slow, many), (parallel, quick, few) = timed(name, 1), timed(name, 16)
            speeds = [f"{slow:.0f}", f"{quick:.1f}", f"{slow / quick:.1f}"]
            score = percent(parallel.summary.threats["typos:1"])
            yield [name, serial.summary.examples, *speeds, f"{many}, {few}", agreeing(parallel, serial), score]

    model = cheap_model(data)
    check(model, data, out / "warm-up", 2, threats="typos:1")
    print_table(["Body", "Rows", "Serial seconds", "At 16", "Times as fast", "Requests", "The same", "Score"], table())


def smollm(data: Path, out: Path, rows: int) -> None:
    with llama_server(SMOLLM, out, slots=32) as url:
        options = {"base_url": url, "prompt": PROMPT, "labels": ["negative", "positive"], "max_new_tokens": 5}
        run = check(f"openai:{SMOLLM}", data, out / "smollm", rows, concurrency=32, timeout=300, **options)
    print_table([*HEADER, "Broken by"], lines("SmolLM2", run))


if __name__ == "__main__":
    tables = {"flaky": (flaky, 20), "latency": (latency, 100), "smollm": (smollm, 20)}
    args = parse_arguments(__doc__, tables, "servers", rows=0)
    for table in args.tables:
        measure, usual_rows = tables[table]
        measure(args.data, args.out, args.rows or usual_rows)
