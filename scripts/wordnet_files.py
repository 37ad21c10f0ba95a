"""Reads WordNet 3.0's database files (Debian: wordnet-base)."""

import re
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parents[1] / "textattack_probe/language/data"
PARTS_OF_SPEECH = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}


@dataclass(frozen=True)
class Synset:
    written: list[str]
    category: int  # its lexicographer's file
    is_satellite: bool  # an adjective that leans on the head of its cluster
    pointers: list[tuple[str, str, int, int]]  # symbol, target synset, source word, target word

    @property
    def words(self) -> list[str]:
        return [word.lower() for word in self.written]


def records(path: Path) -> list[list[str]]:
    return [line.split("|")[0].split() for line in path.read_text().splitlines() if not line.startswith(" ")]


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for fields in records(path):
        end = 4 + 2 * int(fields[3], 16)
        words = [re.sub(r"\(\w+\)$", "", word) for word in fields[4:end:2]]
        listed = [fields[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
        pointers = [(p[0], p[1], int(p[3][:2], 16), int(p[3][2:], 16)) for p in listed]
        synsets[fields[0]] = Synset(words, int(fields[1]), fields[2] == "s", pointers)
    return synsets


def read_index(path: Path) -> dict[str, list[str]]:
    """Each word's synsets, the commonest first."""
    return {fields[0]: fields[-int(fields[2]) :] for fields in records(path)}


def notice(folder: Path) -> list[str]:
    """WordNet's licence requires it on every copy."""
    lines = [line for line in (folder / "data.adj").read_text().splitlines() if line.startswith(" ")]
    return [re.sub(r"^ +\d+", "#", line).rstrip() for line in lines]
