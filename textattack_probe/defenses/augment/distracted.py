"""Training passages with several distractors each, written without asking the reader."""

from collections.abc import Sequence

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.training.retraining import Attacked
from textattack_probe.distractors.placements import places_for_a_sentence
from textattack_probe.distractors.validity import only_distracts
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.runtime.restore.corrections import Correction, rewrite
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import addition
from textattack_probe.utils.seeding import seeded


def with_distractors(rows: Sequence[Example], most: int, seed: int) -> list[Attacked]:
    writer = DistractorWriter("diverse", most, seed=seed)
    return [Attacked(row, _copies(row, writer, seed)) for row in rows]


def _copies(row: Example, writer: DistractorWriter, seed: int) -> list[tuple[str, ...]]:
    (question, context), generator = row.texts, seeded(seed, *row.texts)
    gold, judge = Answers.parse(row.truth), ENGLISH.helper(ENGLISH.entailment_model, "entailment model")
    written = writer.distractors(question, context, gold)
    sentences = [sentence for sentence in written if only_distracts(question, context, sentence, gold, judge)]
    places = places_for_a_sentence(context, gold)
    placed = sorted((generator.choice(places), sentence) for sentence in sentences)
    insertions = [Correction(at, at, addition(context, at, sentence)) for at, sentence in placed]
    return [(question, rewrite(context, insertions))] if sentences else []
