"""The standard scores of prompted language models, beside DistilBERT's on the same rows.

python benchmarks/prompted.py DATA [flan-t5] [distilbert] [flan-t5-reader] [distilbert-reader] [--rows N]
"""

from pathlib import Path

from checks import HEADER, lines
from harness import CLASSIFIER, NO_TIME_LIMIT, READER, parse_arguments, print_table

import textattack_probe
from textattack_probe.api.check_run import CheckRun

FLAN_T5 = "google/flan-t5-base"
CLASSIFYING = {"prompt": "Review: {text}\nIs it positive or negative?", "labels": ["negative", "positive"]}
READING = {"prompt": "{context}\n\nQuestion: {question}\nAnswer:", "max_new_tokens": 24}
MODELS = {
    "flan-t5": (FLAN_T5, "sst2/dev.tsv", CLASSIFYING),
    "distilbert": (CLASSIFIER, "sst2/dev.tsv", {}),
    "flan-t5-reader": (FLAN_T5, "squad/dev.json", READING),
    "distilbert-reader": (READER, "squad/dev.json", {"score": "contains"}),
}


def check(name: str, data: Path, out: Path, rows: int) -> CheckRun:
    model, examples, options = MODELS[name]
    folder = out / f"{name}-{rows}"
    return textattack_probe.check(model, data / examples, n=rows, out=folder, max_seconds=NO_TIME_LIMIT, **options)


if __name__ == "__main__":
    args = parse_arguments(__doc__, MODELS, "prompted", rows=30)
    runs = ((name, check(name, args.data, args.out, args.rows)) for name in args.tables)
    print_table([*HEADER, "Broken by"], (line for name, run in runs for line in lines(name, run)))
