"""Files for question answering: the released adversarial format, its scorer, and the review by people.

Example:
    print(score(load_victim("my-reader"), "questions.json").clean_f1)
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mean

from more_itertools import chunked
from textattack.attack_results import AttackResult

from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.datasets.load import load_dataset
from textattack_probe.datasets.rows import Example
from textattack_probe.datasets.squad_files import write_squad
from textattack_probe.distractors.review import write_candidates
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import QUESTION_ANSWERING
from textattack_probe.text.answers import Answers, worst_case
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import read_question
from textattack_probe.victims.adapt import as_reader

__all__ = ["Scores", "score", "write_adversarial", "write_review"]

Source = ProbeDataset | str | os.PathLike[str]

_QUESTIONS_A_CALL = 64


@dataclass(frozen=True, slots=True)
class Scores:
    """F1 and exact match from 0 to 100, and coverage as a share, over the clean questions of a file."""

    questions: int
    clean_f1: float
    clean_exact_match: float
    adversarial_f1: float
    adversarial_exact_match: float
    coverage: float


def _questions(data: Source) -> list[Example]:
    dataset = data if isinstance(data, ProbeDataset) else load_dataset(data)
    if dataset.task != QUESTION_ANSWERING:
        raise ProbeError("This data holds labelled texts, not questions with a context and answers.")
    return dataset.examples


def score(model_wrapper: object, data: Source) -> Scores:
    """Score a reader on a file in the released format, by each question's worst case, its clean passage included.

    An adversarial copy has its question's id, a `-` and a suffix. A question without one keeps its clean score.
    """
    reader, examples = as_reader(model_wrapper), _questions(data)
    batches = chunked(((example.texts[0], example.texts[1]) for example in examples), _QUESTIONS_A_CALL)
    answers = [prediction.answer for batch in batches for prediction in reader(batch)]
    asked = {example.id: example.texts[0] for example in examples}
    clean, copies = {}, defaultdict(list)
    for example, answer in zip(examples, answers, strict=True):
        gold = Answers.parse(example.truth)
        scores = (gold.f1(answer), gold.exact_match(answer))
        if (original := _original_id(example, asked)) is None:
            clean[example.id] = scores
        else:
            copies[original].append(scores)
    worst = [tuple(map(worst_case, scores, *copies.get(name, ()))) for name, scores in clean.items()]
    means = [100 * mean(column) for rows in (clean.values(), worst) for column in zip(*rows, strict=True)]
    return Scores(len(clean), *means, coverage=len(copies) / len(clean))  # type: ignore[misc]


def _original_id(example: Example, asked: dict[str, str]) -> str | None:
    """The id of the question that this is a copy of. Other ids hold a `-` too, so a copy must repeat its question."""
    stems = (example.id[:at] for at, character in enumerate(example.id) if character == "-")
    return next((stem for stem in stems if asked.get(stem) == example.texts[0]), None)


def write_adversarial(path: str | os.PathLike[str], data: Source, results: Iterable[AttackResult]) -> None:
    """Write attack results in the released format: each attacked question of `data`, then its adversarial copies."""
    contexts: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for result in results:
        original = read_question(columns_of(result.original_result.attacked_text))
        _, passage = read_question(columns_of(result.perturbed_result.attacked_text))
        contexts[original].append(passage)
    examples = [example for example in _questions(data) if example.texts in contexts]
    if missing := contexts.keys() - {example.texts for example in examples}:
        raise ProbeError(f"The question {min(missing)[0]!r} was attacked but is not in the data.")
    write_squad(path, [(example, contexts[example.texts]) for example in examples])


def write_review(
    path: str | os.PathLike[str],
    data: Source,
    *,
    fake_answers: str = "standard",
    max_candidates: int = 5,
    language_model: str | None = None,
    entity_model: str | None = None,
    seed: int = 0,
) -> None:
    """Write every question's distractors to a CSV for people to correct or reject. It never overwrites a file.

    The options are those of `add-sent`, which reads the file back through `reviewed=`.
    """
    examples = _questions(data)
    writer = DistractorWriter(fake_answers, max_candidates, language_model, entity_model, seed)
    write_candidates(path, ((e, writer.distractors(e.texts[0], e.texts[1], Answers.parse(e.truth))) for e in examples))
