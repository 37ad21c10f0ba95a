"""Derive the package's table of senses from WordNet 3.0's database files (Debian: wordnet-base).

    python scripts/build_senses.py /usr/share/wordnet

A line is one sense: `category <tab> words <tab> parents`. The category is WordNet's lexicographer file, with a star for
one named thing. A word is followed by this sense's rank among its own, unless that is the first. Parents are line
numbers from 0, the notice left out: hypernyms, or for an adjective the head of its cluster. Rare and abusive words are
left out, and so is a sense that is left without a word and is nobody's parent.
"""

import sys
from pathlib import Path

from wordnet_files import DATA, PARTS_OF_SPEECH, Synset, notice, read_index, read_synsets

from textattack_probe.language.morphology import zipf
from textattack_probe.language.profanity import profanity_in

RAREST, RAREST_IN_A_PHRASE = 2.5, 3.0
ABUSIVE_USAGES = {"ethnic_slur", "obscenity", "disparagement", "name_calling"}


def is_kept(word: str) -> bool:
    parts = word.replace("-", "_").split("_")
    rarest = RAREST if len(parts) == 1 or not word.islower() else RAREST_IN_A_PHRASE
    are_words = all(part.isalpha() and zipf(part.lower(), "en") >= rarest for part in parts)
    return are_words and not profanity_in(f"{' '.join(parts)} {''.join(parts)}", "en")


def parents(synset: Synset) -> list[str]:
    symbols = ("&",) if synset.is_satellite else ("@", "@i")
    return [target for symbol, target, _, _ in synset.pointers if symbol in symbols]


def kept_words(synsets: dict[str, Synset], abusive: set[str]) -> dict[str, list[str]]:
    kept = {}
    for key, synset in synsets.items():
        is_abusive = any(symbol == ";u" and target in abusive for symbol, target, _, _ in synset.pointers)
        if not is_abusive and (words := list(filter(is_kept, synset.written))):
            kept[key] = words
    waiting = list(kept)
    while waiting:
        missing = [key for key in parents(synsets[waiting.pop()]) if key not in kept]
        kept |= {key: [] for key in missing}
        waiting += missing
    return dict(sorted(kept.items()))


def main(folder: Path) -> None:
    nouns = read_synsets(folder / "data.noun")
    abusive = {key for key, synset in nouns.items() if ABUSIVE_USAGES.intersection(synset.words)}
    rows: list[str] = []
    for suffix in PARTS_OF_SPEECH:
        synsets, index = read_synsets(folder / f"data.{suffix}"), read_index(folder / f"index.{suffix}")
        kept = kept_words(synsets, abusive)
        numbers = {key: len(rows) + place for place, key in enumerate(kept)}
        for key, words in kept.items():
            star = "*" * any(pointer[0] == "@i" for pointer in synsets[key].pointers)
            ranked = " ".join(f"{word}{index[word.lower()].index(key) or ''}" for word in words)
            above = " ".join(str(numbers[parent]) for parent in parents(synsets[key]))
            rows.append(f"{synsets[key].category}{star}\t{ranked}\t{above}")
    (DATA / "senses.tsv").write_text("\n".join([*notice(folder), *rows]) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
