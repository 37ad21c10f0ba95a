"""The correctors alone: how many misspellings they recover, and what they add to the latency.

python benchmarks/correctors.py DATA [explicit] [siamese] [context]
"""

import random
import time
from pathlib import Path
from typing import Any

from defenses import folder_of
from harness import CLASSIFIER, NO_TIME_LIMIT, parse_arguments, print_table, rate

from textattack_probe import load_dataset, load_victim
from textattack_probe.engine.undefended import latencies
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.transformations import Typos

HEADER = [
    "Corrector",
    "Seconds to build",
    "Real misspellings",
    "Synthetic typos",
    "Latency, warm",
    "Latency, new texts",
]


def misspellings(path: Path) -> list[tuple[str, str]]:
    entries = (line.split(":") for line in path.read_text().splitlines() if ":" in line)
    return [(wrong, right.strip()) for right, wrongs in entries for wrong in wrongs.split()]


def synthetic(texts: list[str]) -> list[tuple[str, str]]:
    words = sorted({w for text in texts for w in text.split() if w.isalpha() and len(w) > 3} - ENGLISH.stop_words)
    generator, typos = random.Random(0), Typos(max_candidates=4)
    return [(generator.choice(typos._get_replacement_words(word)), word) for word in generator.sample(words, 1000)]


def recovered(victim: Any, pairs: list[tuple[str, str]]) -> str:
    return rate(sum(victim.correct(wrong).lower() == right.lower() for wrong, right in pairs), len(pairs))


def on_new_texts(victims: list[Any], texts: list[str]) -> float:
    """The added share when no text has been seen before."""
    seconds = [0.0, 0.0]
    for number, text in enumerate(texts):
        for side in (number % 2, 1 - number % 2):
            started = time.perf_counter()
            victims[side]([text])
            seconds[side] += time.perf_counter() - started
    return seconds[1] / seconds[0] - 1


def line(name: str, data: Path, out: Path) -> list[object]:
    built, started = (out / name / "defense.json").exists(), time.perf_counter()
    folder = folder_of(name, data, out)
    seconds = "-" if built else f"{time.perf_counter() - started:.0f}"
    victims = [load_victim(CLASSIFIER), load_victim(folder)]
    texts = [example.texts[0] for example in load_dataset(data / "sst2/dev.tsv").examples]
    bare, defended = latencies(victims, [{"text": text} for text in texts[:100]], NO_TIME_LIMIT)
    added = [f"{defended / bare - 1:+.1%}", f"{on_new_texts(victims, texts[100:300]):+.1%}"]
    recovery = [recovered(victims[1], pairs) for pairs in (misspellings(data / "misspellings.txt"), synthetic(texts))]
    return [name, seconds, *recovery, *added]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["explicit", "siamese", "context"], "defenses")
    print_table(HEADER, (line(name, args.data, args.out) for name in args.tables))
