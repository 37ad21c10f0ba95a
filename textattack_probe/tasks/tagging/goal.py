"""Make a tagger lose an entity."""

import math
from collections.abc import Sequence

from textattack.attack_results import AttackResult
from textattack.shared import AttackedText

from textattack_probe.errors import ProbeError
from textattack_probe.goal_functions.base import GradedResult, SummaryRows, VictimGoal
from textattack_probe.tasks.base import Output
from textattack_probe.tasks.tagging.entities import Entities
from textattack_probe.tasks.tagging.taggers import Tagged, as_tagger
from textattack_probe.text.attacked import columns_of
from textattack_probe.victims.base import ModelInput, model_input


class SpansResult(GradedResult):
    """A tagger's spans (`output`), with the number of entities that they have `found`."""

    @property
    def found(self) -> int:
        return len(self.ground_truth_output.found_in(self.raw_output.entities))

    @property
    def is_right(self) -> bool:
        return self.found == len(self.ground_truth_output.counted)

    @property
    def summary(self) -> str:
        return (
            f"{self.raw_output.entities or '(no entity)'} [{self.found} of {len(self.ground_truth_output.spans)} found]"
        )

    @staticmethod
    def mend_summary(rows: SummaryRows, results: Sequence[AttackResult]) -> SummaryRows:
        rows = [row for row in rows if "accuracy" not in str(row[0]).lower()]
        if entities := sum(len(result.original_result.ground_truth_output.spans) for result in results):
            before = sum(result.original_result.found for result in results)
            after = sum(result.perturbed_result.found for result in results)
            rows.append(["Original recall:", f"{before / entities:.2%}"])
            rows.append(["Recall under attack:", f"{after / entities:.2%}"])
        return rows


class MissedEntity(VictimGoal):
    """An entity that the tagger found in the clean text is no longer covered whole by spans of its type.

    The ground truth is `{"text": ..., "spans": [...]}`, as `load_dataset` gives it. A text in which the tagger finds no
    entity is skipped. Until one is lost, the score rises as the tagger's confidence falls.

    Args:
        model_wrapper: A tagger from `load_victim`, a pipeline, or a function that returns spans.
        query_budget: The most queries for one text.
    """

    def __init__(self, model_wrapper: object, *, query_budget: float = math.inf) -> None:
        super().__init__(as_tagger(model_wrapper), query_budget=query_budget)

    def read_truth(self, truth: object) -> Entities:
        return Entities.parse(truth)

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: object) -> object:
        gold = Entities.parse(ground_truth_output)
        if gold.at_stake is None:
            if self._model_input(attacked_text) != gold.text:
                raise ProbeError(f"The spans are those of another text, {gold.text[:60]!r}.")
            gold = gold.staked(self._ask(self.model, [attacked_text])[0].entities)
        # Transformations are given the text alone.
        attacked_text.attack_attrs["entities"] = gold
        return super().init_attack_example(attacked_text, gold)

    def _model_input(self, text: AttackedText) -> ModelInput:
        return model_input(columns_of(text))

    def _lost(self, answer: Tagged) -> int:
        gold: Entities = self.ground_truth_output
        return len(gold.counted) - len(gold.found_in(answer.entities))

    def _is_goal_complete(self, model_output: Tagged, _: AttackedText) -> bool:
        return bool(self._lost(model_output)) or not self.ground_truth_output.counted

    def _get_score(self, model_output: Tagged, _: AttackedText) -> float:
        gold: Entities = self.ground_truth_output
        if lost := self._lost(model_output):
            return (1 + lost / len(gold.counted)) / 2
        moved = gold.moved(model_output.entities.text)
        scores = (
            score
            for span, score in zip(model_output.entities.spans, model_output.scores, strict=True)
            if any(moved[number].overlaps(span.start, span.end) for number in gold.counted)
        )
        return (1 - min(1.0, max(0.0, min(scores, default=1.0)))) / 2

    def _get_displayed_output(self, raw_output: Tagged) -> Output:
        return raw_output.entities.as_dict()

    def _goal_function_result_type(self) -> type[SpansResult]:
        return SpansResult

    def extra_repr_keys(self) -> list[str]:
        return []


def entities_of(text: AttackedText) -> Entities:
    """Return the entities of the example that an attack has begun with."""
    while "entities" not in text.attack_attrs:
        if "previous_attacked_text" not in text.attack_attrs:
            raise ProbeError("This transformation edits a text's entities, so it needs the goal missed-entity.")
        text = text.attack_attrs["previous_attacked_text"]
    return Entities.parse(text.attack_attrs["entities"])
