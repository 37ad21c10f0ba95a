"""A classifier's batches with one example in flight and with many, and whether the results agree.

    python benchmarks/in_flight.py DATA [tiny] [1] [16] [64] [--rows N]

With `tiny`, it is a BERT of two layers that is trained first, and not the reference classifier.
Start from an empty --out.
"""

import time
from statistics import fmean

from harness import CLASSIFIER, NO_TIME_LIMIT, TINY_BERT, command, parse_arguments, print_table
from servers import agreeing

import textattack_probe
from textattack_probe.victims.local import network

if __name__ == "__main__":
    args = parse_arguments(__doc__, ["tiny", "1", "16", "64"], "in-flight", rows=64)
    model = args.out / "tiny" if "tiny" in args.tables else CLASSIFIER
    if "tiny" in args.tables:
        began = time.perf_counter()
        command("train", TINY_BERT, args.data / "sst2/train.csv", "--out", model, "--learning-rate", 3e-4)
        print(f"Trained in {time.perf_counter() - began:.0f} seconds")
    victim, sizes, runs = textattack_probe.load_victim(model), [], []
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
    print_table(header, (line(table) for table in args.tables if table != "tiny"))
