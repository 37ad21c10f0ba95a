"""It takes a list of questions, or one if its parameter is named `query` or `question` or is a `str`. For each, a
retriever returns its passages' ids, the best first, and a pipeline returns the answer as text.
"""

import hashlib
import inspect
import re
import string
from collections.abc import Callable, Mapping
from typing import TypedDict


class Case(TypedDict):
    truth: dict[str, list[str]]


class Run(TypedDict):
    score: str
    settings: dict[str, int]


def is_right(model: Callable[..., object], texts: Mapping[str, str], case: Case, run: Run) -> bool:
    """A retriever needs one right passage among the top k. An answer needs a word of a right one, or all of it."""
    reply = ask(model, texts["question"], run["settings"].get("--top-k"))
    if "ids" in case["truth"]:
        if not isinstance(reply, list):
            raise TypeError(f"The retriever returned {reply!r}. Have your function return a list of ids.")
        return any(set(names_of(entry)) & set(case["truth"]["ids"]) for entry in reply[: run["settings"]["--top-k"]])
    reply = reply["answer"] if isinstance(reply, dict) else reply
    if reply is not None and not isinstance(reply, str):
        raise TypeError(f"The pipeline returned {reply!r}. Have your function return the answer as text.")
    said, golds = words_of(reply or ""), [words_of(gold) for gold in case["truth"]["text"]]
    if run["score"] == "contains" and golds:
        return any(f" {' '.join(gold)} " in f" {' '.join(said)} " for gold in golds)
    return any(set(said) & set(gold) for gold in golds) if golds else not said


def ask(model: Callable[..., object], question: str, top_k: object) -> object:
    first, *others = inspect.signature(model).parameters.values()
    count = {one.name: top_k for one in others if top_k and one.name in ("k", "top_k", "n", "limit")}
    takes_one = first.name in ("query", "question", "text", "q", "prompt") or first.annotation in (str, "str")
    reply = model(question if takes_one else [question], **count)
    reply = reply.tolist() if hasattr(reply, "tolist") else reply
    return reply[0] if not takes_one and isinstance(reply, list) else reply


def names_of(entry: object) -> list[str]:
    """An entry is an id, a text, or either with a score. A passage without an id is known by a digest of its text."""
    if isinstance(entry, dict):
        return [name for key in entry if re.search(r"(?i)id$|text|content", key) for name in names_of(entry[key])]
    words = str(entry[0] if isinstance(entry, list | tuple) else entry).split()
    digest = hashlib.blake2b(" ".join(words).encode(), digest_size=12).hexdigest()
    return [" ".join(words), f"{' '.join(words[:5])[:60]}\u2026 #{digest[:8]}"]


def words_of(text: str) -> list[str]:
    """Letter case, punctuation, articles and a possessive do not count."""
    plain = re.sub(r"['\u2019]s\b", "", text.lower()).translate(str.maketrans("", "", string.punctuation))
    return re.sub(r"\b(?:an?|the)\b", " ", plain).split()
