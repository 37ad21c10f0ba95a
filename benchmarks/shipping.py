"""The spam filter behind `defend auto`, as a wheel in a new environment: its size, start, memory and latency.

python benchmarks/shipping.py DATA [--rows N]
"""

import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from statistics import mean, median

import joblib
import numpy as np
from auto import spam_behind_auto
from harness import command, parse_arguments, print_table

import textattack_probe
from textattack_probe.defenses.base import layers_of

STARTS = 5
# Both run in the new environment. Times are the processor's, so that other work on the machine does not count.
START = """
import time
import spam_guard
spam_guard.protect(lambda texts: [[0.5, 0.5]] * len(texts), any_model=True)(["Cl4im your fr\\u0435e pri ze n0w"])
print(time.process_time())
"""
SERVE = """
import json, re, sys, time
import joblib

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024

def timed(predict, texts):
    started = time.process_time()
    rows = predict(texts)
    return time.process_time() - started, rows.tolist()

texts, bare = json.load(sys.stdin), joblib.load("bare.joblib").predict_proba
bare(texts[:1])
before = peak()
import spam_guard
defended = spam_guard.protect(joblib.load("deployed.joblib").predict_proba)
singles = [(timed(bare, [text])[0], *timed(defended, [text])) for text in texts]
memory = peak() - before
print(json.dumps({"singles": singles, "memory": memory, "batch": [timed(one, texts)[0] for one in (bare, defended)]}))
"""


def megabytes(folder: Path) -> str:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return f"{sum(path.stat().st_size for path in files) / 1e6:.0f} MB"


def measure(model: object, folder: Path, texts: list[str], out: Path) -> list[tuple[str, str]]:
    for made in ("dist", "env"):
        shutil.rmtree(out / made, ignore_errors=True)
    if command("export", folder, "--format", "wheel", "--name", "spam_guard", "--out", out / "dist"):
        raise SystemExit("The export failed.")
    subprocess.run([sys.executable, "-m", "venv", out / "env"], check=True)

    def python(*arguments: object, given: str = "") -> str:
        run = [out / "env/bin/python", "-I", *map(str, arguments)]
        return subprocess.run(run, cwd=out, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout

    python("-m", "pip", "install", "--quiet", *(out / "dist").iterdir())
    size, start = megabytes(out / "env"), median(float(python("-c", START)) for _ in range(STARTS))
    python("-m", "pip", "install", "--quiet", f"scikit-learn=={version('scikit-learn')}")
    checked = textattack_probe.load_victim(folder)
    core, layers = layers_of(checked)
    joblib.dump(model, out / "bare.joblib")
    joblib.dump(core.model, out / "deployed.joblib")  # It may be retrained.
    served = json.loads(python("-c", SERVE, given=json.dumps(texts)))
    bare, defended, rows = zip(*served["singles"], strict=True)

    def times(before: float, after: float) -> str:
        return f"{1000 * after:.2f} ms, from {1000 * before:.2f}: {after / before:.1f} times"

    return [
        ("Layers, from the inside", ", ".join(str(layer.settings()["kind"]) for layer in layers)),
        ("The wheel", f"{next((out / 'dist').iterdir()).stat().st_size / 1e3:.0f} kB"),
        ("The environment, with pip", f"{size}; {megabytes(out / 'env')} with the model's scikit-learn"),
        ("From starting Python to the first answer, without the model", f"{start:.2f} s"),
        ("Peak memory above the bare filter's", f"{served['memory'] / 1e6:.0f} MB"),
        ("One text a call, median", times(median(bare), median(defended))),
        ("One text a call, mean", times(mean(bare), mean(defended))),
        ("One text a call, 99th percentile", times(np.quantile(bare, 0.99), np.quantile(defended, 0.99))),
        (f"Each of {len(texts)} texts in one call", times(*(seconds / len(texts) for seconds in served["batch"]))),
        (
            "Greatest difference from the folder's scores",
            f"{abs(checked(texts).numpy() - np.concatenate(rows)).max():.0e}",
        ),
    ]


if __name__ == "__main__":
    args = parse_arguments(__doc__, [], "auto", rows=100)  # It shares the folders of auto.py.
    place = args.out.resolve()
    bare, _, defended = spam_behind_auto(args.data, place, args.rows)
    print_table(["Measure", "Figure"], measure(bare.model, Path(defended.origin), list(bare.test.text), place))
