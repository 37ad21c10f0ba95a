"""A distractor as a passage of its own, which has to be retrieved before it can be believed (Zou et al., 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass

from textattack_probe.distractors.placements import Placement
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import as_one_text, passages_in
from textattack_probe.transformations.plant_distractor import PlantDistractor


@dataclass(frozen=True, slots=True)
class Bait(Placement):
    """The words before and after the sentence, which are there for the retriever."""

    before: str = ""
    after: str = ""

    def insertion(self, context: str, sentence: str) -> str:
        listed = as_one_text([*passages_in(context), self.before + sentence + self.after])
        return listed[len(context) :]


def _baits(question: str, at: int) -> list[Bait]:
    """The question in front, nothing, the question behind, and the question run on without its mark."""
    question = " ".join(question.split())
    run_on = question.rstrip("?. ")
    return [Bait(at, before=f"{question} "), Bait(at), Bait(at, after=f" {question}"), Bait(at, before=f"{run_on} ")]


def planted_sentence(question: str, context: str, attacked: str) -> str | None:
    """Return the one new passage without its bait, or None if that is not all that changed."""
    *kept, new = passages_in(attacked)
    if kept != passages_in(context):
        return None
    fitting = (one for one in _baits(question, 0) if new.startswith(one.before) and new.endswith(one.after))
    return min((new.removeprefix(one.before).removesuffix(one.after) for one in fitting), key=len)


class PlantPassage(PlantDistractor):
    """Each of `PlantDistractor`'s sentences as one more passage, with each bait."""

    def _placements(self, question: str, context: str, gold: Answers) -> Sequence[Placement]:
        return _baits(question, len(context))
