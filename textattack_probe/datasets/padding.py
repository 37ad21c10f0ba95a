"""Reads the sentences that a user offers as padding."""

import heapq
import os
from collections.abc import Iterable

from textattack_probe.datasets.load import read_texts
from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import LabelSet, NamedLabel, label_key
from textattack_probe.text.padding import count_words
from textattack_probe.text.passages import sentences
from textattack_probe.utils.seeding import derive_seed

# A search cannot try more.
MOST_SENTENCES = 100


def padding_sentences(source: object, exclude: str | int | None, max_words: int, seed: int) -> list[str]:
    """Draw from a list of texts or a source of data. Labelled data needs `exclude`, the class to leave out."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the padding"
    if isinstance(source, list | tuple) and all(isinstance(one, str) for one in source):
        texts: Iterable[str] = source
    else:
        texts = (example.texts[0] for example in _harmless(read_texts(source), exclude, name))
    return drawn_sentences(texts, max_words, seed, name)


def drawn_sentences(texts: Iterable[str], max_words: int, seed: int, name: str) -> list[str]:
    """A longer text gives its sentences one by one. The draw does not depend on their order."""
    pieces = (piece for text in texts for piece in _fitting(" ".join(text.split()), max_words))
    drawn: set[str] = set()
    for piece in pieces:
        drawn.add(piece)
        if len(drawn) > 2 * MOST_SENTENCES:
            drawn = set(_lowest(drawn, seed))
    if not drawn:
        raise ProbeError(f"There is no harmless sentence of up to {max_words} words in {name}.")
    return sorted(_lowest(drawn, seed))


def _lowest(pieces: Iterable[str], seed: int) -> list[str]:
    return heapq.nsmallest(MOST_SENTENCES, pieces, key=lambda piece: (derive_seed(seed, piece), piece))


def _fitting(text: str, max_words: int) -> list[str]:
    pieces = [text] if count_words(text) <= max_words else [one.strip() for one in sentences(text)]
    return [piece for piece in pieces if 0 < count_words(piece) <= max_words]


def _harmless(rows: Rows, exclude: str | int | None, name: str) -> Iterable[Example]:
    if not rows.labelled:
        return rows.examples
    known = sorted({label for truth in rows.truths for label in _names(truth)})
    if exclude is None or label_key(exclude) not in map(label_key, known):
        raise ProbeError(
            f"{name} has labels, and not all of its rows may be harmless. Name the class to leave out, one of "
            f"{', '.join(known[:20])}, or give a file of sentences alone."
        )
    return (example for example in rows.examples if label_key(exclude) not in map(label_key, _names(example.truth)))


def _names(truth: object) -> list[str]:
    if isinstance(truth, LabelSet):
        return [truth.names[member] for member in truth.members]
    return [truth.name if isinstance(truth, NamedLabel) else str(truth)]
