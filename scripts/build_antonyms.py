"""Derive the package's antonym table from WordNet 3.0's database files (Debian: wordnet-base).

    python scripts/build_antonyms.py /usr/share/wordnet

A line is `NOUN|VERB|ADJ|ADV <tab> word <tab> antonyms of its commonest senses <tab> all its antonyms`, or
`POLES <tab> words <tab> words` for two opposed clusters of adjectives.
"""

import re
import sys
from pathlib import Path

from wordnet_files import DATA, PARTS_OF_SPEECH, Synset, notice, read_index, read_synsets

COMMON_SENSES = 2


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
    for word, senses in read_index(index).items():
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
    rows = notice(folder)
    for suffix, name in PARTS_OF_SPEECH.items():
        rows += direct_rows(folder / f"index.{suffix}", read_synsets(folder / f"data.{suffix}"), name)
    rows += pole_rows(read_synsets(folder / "data.adj"))
    (DATA / "antonyms.tsv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
