"""A distracting sentence in the passage (Jia and Liang, 2017)."""

import os
from collections.abc import Iterable

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.distractors.placements import places_for_a_sentence
from textattack_probe.distractors.review import ReviewedDistractors
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.errors import ProbeError
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.text.passages import addition, question_and_context, read_question
from textattack_probe.text.spans import Edit
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_choice, check_count


class AddDistractor(Transformation):
    """Adds one sentence that answers a slightly different question. Use it with the goal `LowerF1`.

    Args:
        position: `last`, `first`, or `random` for a sentence boundary. In a list, it is one more passage.
        fake_answers: `standard`, `alternative` (none of the standard ones), `diverse` (drawn afresh) or `all`.
        max_candidates: The most sentences to write for a question.
        reviewed: A file from `squad.write_review`, as people left it. Its sentences are used and none are written.
        language: Only `en`.
        language_model: The causal language model that picks the near words and the fluent sentences, if not distilgpt2.
        entity_model: The named-entity tagger, if not dslim/bert-base-NER.
        entailment_model: The model that tells a synonym from a near noun, if not that of the meaning guard.
        seed: Decides, with the example, the names, numbers and random positions.
    """

    def __init__(
        self,
        *,
        position: str = "last",
        fake_answers: str = "standard",
        max_candidates: int = 5,
        reviewed: str | os.PathLike[str] | None = None,
        language: str = "en",
        language_model: str | None = None,
        entity_model: str | None = None,
        entailment_model: str | None = None,
        seed: int = 0,
    ) -> None:
        check_choice("position", position, ("last", "first", "random"))
        check_count("seed", seed, 0)
        if language != "en":
            raise ProbeError(f"Distractor sentences are English only. For {language!r}, use add-any or add-common.")
        self.position, self.fake_answers, self.seed = position, fake_answers, seed
        self._source = (
            ReviewedDistractors(reviewed)
            if reviewed is not None
            else DistractorWriter(fake_answers, max_candidates, language_model, entity_model, seed, entailment_model)
        )

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        attributes = current_text.attack_attrs
        if "answers" not in attributes:
            if "previous_attacked_text" in attributes:
                return []  # A stock search may ask again, but one sentence is all that the adversary adds.
            raise ProbeError("AddDistractor needs the gold answers, which it gets from the goal function LowerF1.")
        question, context = read_question(columns := columns_of(current_text))
        column = question_and_context(columns)[1]
        return [
            apply_edit(current_text, self._insertion(column, context, sentence, attributes["answers"]))
            for sentence in self._source.distractors(question, context, attributes["answers"])
        ]

    def _insertion(self, column: str, context: str, sentence: str, answers: Answers) -> Edit:
        at = 0 if self.position == "first" else len(context)
        if self.position == "random":
            at = seeded(self.seed, context, sentence).choice(places_for_a_sentence(context, answers))
        return Edit(column, at, at, addition(context, at, sentence))

    def extra_repr_keys(self) -> list[str]:
        return ["position", "fake_answers"]
