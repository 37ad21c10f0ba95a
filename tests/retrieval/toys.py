"""Retrievers and readers whose answers can be worked out by hand."""

import re
import zlib

import numpy as np

PASSAGES = {
    "mill": "Hedwig Marr opened the mill in 1871.",
    "bridge": "Tobias Quill finished the bridge in 1902.",
    "tower": "Edith Maybury raised the tower in 1872.",
    "canal": "Pavel Orlik flooded the canal in 1799.",
    "theatre": "Rosa Belmonte founded the theatre in 1950.",
    "bakery": "Clara Voss bought the bakery in 1990.",
}
# Only the last word of a question is in its passage.
ROWS = [
    {"question": f"How old is that {name}?", "passage_id": name, "passage": text, "answer": text[-5:-1]}
    for name, text in PASSAGES.items()
]


def words(text):
    return re.findall(r"\w+", text.lower())


class WordCounts:
    """An encoder that notes what it is given."""

    def __init__(self, salt=""):
        self.salt, self.calls = salt, []

    def encode(self, texts):
        self.calls.append(texts)
        vectors = np.zeros((len(texts), 4096), np.float32)
        for row, text in zip(vectors, texts, strict=True):
            np.add.at(row, [zlib.crc32((self.salt + word).encode()) % 4096 for word in words(text)], 1)
        return vectors


def search(queries):
    """The ids of the passages that share a word with the question, and no scores."""
    return [[name for name, text in PASSAGES.items() if {*words(text)} & {*words(query)}] for query in queries]


def first_year(question, context):
    return (re.findall(r"\d{4}", str(context)) or [""])[0]


def answer(question):
    return first_year(question, [PASSAGES[name] for name in search([question])[0]])
