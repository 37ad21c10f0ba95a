"""An added sentence leaves the true answer true."""

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_probe.distractors.validity import contradicts, differs_from
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import added_span, read_question


class AnswerPreserved(Constraint):
    """The question and the passage stay, and the added English sentence does not take the true answer's place.

    It must differ from the question in something that matters, hold no gold answer, and not contradict the passage.

    Args:
        model: An entailment model's hub name or folder, if not the default. It is loaded when first needed.
    """

    expensive = True

    def __init__(self, *, model: str | None = None) -> None:
        super().__init__(compare_against_original=True)
        self.model = model or ENGLISH.entailment_model

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        question, context = read_question(columns_of(reference_text))
        new_question, new_context = read_question(columns_of(transformed_text))
        if new_question != question or not (span := added_span(context, new_context)):
            return False
        sentence = new_context[slice(*span)].strip()
        return (
            not reference_text.attack_attrs.get("answers", Answers(())).occur_in(sentence)
            and differs_from(question, sentence)
            and not contradicts(context, question, sentence, self.model)
        )

    def extra_repr_keys(self) -> list[str]:
        return ["model"]
