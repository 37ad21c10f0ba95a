"""The reference classifier's batches with one example in flight and with many, and whether the results agree.

    python benchmarks/in_flight.py DATA [1] [16] [64] [--rows N]

Start from an empty --out.
"""

import time
from statistics import fmean

from harness import CLASSIFIER, NO_TIME_LIMIT, parse_arguments, print_table
from servers import agreeing

import textattack_probe
from textattack_probe.victims import network

if __name__ == "__main__":
    args = parse_arguments(__doc__, ["1", "16", "64"], "in-flight", rows=64)
    victim, sizes, runs = textattack_probe.load_victim(CLASSIFIER), [], []
    # A card's limit on the tokens in a batch, so that the sizes are those that it would get.
    network._TOKENS_A_BATCH.clear()

    def count(_: object, __: object, inputs: dict) -> None:
        if not inputs.get("output_attentions"):
            sizes.append(len(inputs["input_ids"]))

    def line(concurrency: str) -> list[object]:
        sizes.clear()
        started = time.perf_counter()
        options = {"threats": "typos:1", "n": args.rows, "concurrency": int(concurrency), "max_seconds": NO_TIME_LIMIT}
        runs.append(textattack_probe.check(victim, args.data / "sst2/dev.tsv", out=args.out / concurrency, **options))
        rate = args.rows / (time.perf_counter() - started)
        states = [{(one.id, one.state) for one in run.results()} for run in (runs[0], runs[-1])]
        same = [agreeing(runs[-1], runs[0]), len(states[0] & states[1])]
        return [concurrency, f"{fmean(sizes):.1f}", len(sizes), f"{60 * rate:.1f}", *same]

    victim.model.register_forward_pre_hook(count, with_kwargs=True)
    header = ["In flight", "Texts a batch", "Batches", "Rows a minute", "Results as the first's", "States"]
    print_table(header, map(line, args.tables))
