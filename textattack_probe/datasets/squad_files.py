"""Writes questions in SQuAD's format."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from textattack_probe.datasets.rows import Example
from textattack_probe.text.answers import Answers
from textattack_probe.utils.files import replacing


def write_squad(path: str | os.PathLike[str], questions: Iterable[tuple[Example, Sequence[str]]]) -> None:
    """Write questions, each with the adversarial contexts that were found for it."""
    articles: dict[str, list[dict[str, object]]] = defaultdict(list)
    unanswerable = False
    for example, contexts in questions:
        (question, context), gold = example.texts, Answers.parse(example.truth)
        unanswerable |= not gold.texts
        for number, new in enumerate(dict.fromkeys([context, *contexts])):
            moved = gold.moved(new)
            entry = {
                "id": f"{example.id}-adv{number}" if number else example.id,
                "question": question,
                "answers": [{"text": t, "answer_start": s} for t, s in zip(moved.texts, moved.starts, strict=True)],
            }
            articles[example.title].append(
                {"context": new, "qas": [entry if gold.texts else {**entry, "is_impossible": True}]}
            )
    data = [{"title": title, "paragraphs": paragraphs} for title, paragraphs in articles.items()]
    with replacing(path) as file:
        json.dump({"version": "v2.0" if unanswerable else "1.1", "data": data}, file, ensure_ascii=False)
