"""The standard scores of the two detectors of filters.py, and their recall under each kind of trick.

python benchmarks/detectors.py DATA [spam] [toxicity] [--rows N]
"""

from collections.abc import Iterator

from filters import FILTERS, Filter
from harness import parse_arguments, print_table

from textattack_probe.api.check_run import CheckRun
from textattack_probe.report.verdict import window_in_words
from textattack_probe.report.wording import number, percent, with_interval
from textattack_probe.runs.store import Run


def lines(name: str, detector: Filter, run: CheckRun) -> Iterator[list[object]]:
    summary, results, others = run.summary, run.results(), Run(run.folder).others()
    assert others

    def recount(texts: list[dict[str, str]]) -> str:
        return f"{sum(detector.flags([text['text'] for text in texts]))} of {len(texts)}"

    yield [name, "false alarms", with_interval(summary.false_alarms), recount([r.original for r in others.results()])]
    yield ["", "clean", with_interval(summary.clean), recount([r.original for r in results if r.threat == "noise"])]
    for threat, score in summary.threats.items():
        stored = "" if threat == "noise" else recount([r.perturbed for r in results if r.threat == threat])
        yield ["", threat, with_interval(score), stored, number(score.passes, 0)]
    for kind, score in summary.threats["disguise:2"].tricks.items():
        yield ["", kind, percent(score)]
    yield ["", "window", window_in_words(summary.window)]


if __name__ == "__main__":
    args = parse_arguments(__doc__, FILTERS, "detectors", rows=100)
    detectors = ((name, FILTERS[name](args.data, args.out)) for name in args.tables)
    runs = ((name, one, one.check(args.out / f"{name}-{args.rows}", args.rows)) for name, one in detectors)
    print_table(["Detector", "Rows", "Flagged", "Recount", "Passes"], (line for run in runs for line in lines(*run)))
