"""Derive the package's antonym table from WordNet 3.0's database files (Debian: wordnet-base).

    python scripts/build_antonyms.py /usr/share/wordnet

A line is `NOUN|VERB|ADJ|ADV <tab> word <tab> antonyms of its commonest senses <tab> all its antonyms`, or
`POLES <tab> words <tab> words` for two opposed clusters of adjectives.
WordNet's notice, which its licence requires on every copy, heads the table.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).parents[1] / "textattack_probe/language/data/antonyms.tsv"
COMMON_SENSES = 2
PARTS_OF_SPEECH = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}


@dataclass(frozen=True)
class Synset:
    words: list[str]
    pointers: list[tuple[str, str, int, int]]  # symbol, target synset, source word, target word


def records(path: Path) -> list[list[str]]:
    return [line.split("|")[0].split() for line in path.read_text().splitlines() if not line.startswith(" ")]


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for fields in records(path):
        end = 4 + 2 * int(fields[3], 16)
        words = [re.sub(r"\(\w+\)$", "", word).lower() for word in fields[4:end:2]]
        pointers = [fields[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
        synsets[fields[0]] = Synset(words, [(p[0], p[1], int(p[3][:2], 16), int(p[3][2:], 16)) for p in pointers])
    return synsets


def single(words: list[str]) -> str:
    return " ".join(word for word in dict.fromkeys(words) if re.fullmatch(r"[a-z-]+", word))


def opposites(word: str, senses: list[str], synsets: dict[str, Synset]) -> str:
    return single(
        [
            synsets[target].words[to - 1]
            for sense in senses
            for symbol, target, source, to in synsets[sense].pointers
            if symbol == "!" and synsets[sense].words[source - 1] == word
        ]
    )


def direct_rows(index: Path, synsets: dict[str, Synset], name: str) -> list[str]:
    rows = []
    for fields in records(index):
        word, senses = fields[0], fields[-int(fields[2]) :]
        every = opposites(word, senses, synsets)
        if single([word]) and every:
            rows.append(f"{name}\t{word}\t{opposites(word, senses[:COMMON_SENSES], synsets)}\t{every}")
    return rows


def pole_rows(synsets: dict[str, Synset]) -> list[str]:
    def cluster(head: str) -> str:
        members = [head, *(target for symbol, target, _, _ in synsets[head].pointers if symbol == "&")]
        return single([word for member in members for word in synsets[member].words])

    pairs = {(head, p[1]) for head, synset in synsets.items() for p in synset.pointers if p[0] == "!" and head < p[1]}
    return [f"POLES\t{cluster(a)}\t{cluster(b)}" for a, b in sorted(pairs) if cluster(a) and cluster(b)]


def main(folder: Path) -> None:
    notice = [line for line in (folder / "data.adj").read_text().splitlines() if line.startswith(" ")]
    rows = [re.sub(r"^ +\d+", "#", line).rstrip() for line in notice]
    for suffix, name in PARTS_OF_SPEECH.items():
        rows += direct_rows(folder / f"index.{suffix}", read_synsets(folder / f"data.{suffix}"), name)
    rows += pole_rows(read_synsets(folder / "data.adj"))
    TABLE.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
