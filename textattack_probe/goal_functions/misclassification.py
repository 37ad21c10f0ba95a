"""Make a classifier give a wrong answer."""

import math
from collections.abc import Hashable, Sequence
from numbers import Integral

import torch
from textattack.goal_functions import ClassificationGoalFunction
from textattack.shared import AttackedText, logger

from textattack_probe.errors import ProbeError
from textattack_probe.goal_functions.base import VictimGoal
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.labels import LabelSet, NamedLabel, match_label, real_classes
from textattack_probe.utils.validation import check_flag
from textattack_probe.victims.adapt import as_classifier
from textattack_probe.victims.base import ModelInput, model_input
from textattack_probe.victims.local.screening import screening_copy

# A screened text is ruled out only if its true class leads by this factor, many times bfloat16's rounding.
_SAFE_LEAD = 1.5


class Misclassification(VictimGoal, ClassificationGoalFunction):
    """Any wrong class, or one chosen class. Examples that the model already gets wrong are skipped.

    An abstention is never a success.

    Args:
        model_wrapper: Any classifier.
        target_class: The class to reach, by number or name. Examples of that class are skipped.
        query_budget: The most queries for one example.
        screen: Score candidates on a bfloat16 copy, and ask the model itself about any that may be a success.
    """

    _for_multi_label = False

    def __init__(
        self,
        model_wrapper: object,
        *,
        target_class: int | str | None = None,
        query_budget: float = math.inf,
        screen: bool = False,
    ) -> None:
        check_flag("screen", screen)
        super().__init__(as_classifier(model_wrapper), query_budget=query_budget)
        if self.model.multi_label != self._for_multi_label:
            kind, goal = ("a", "label-change") if self.model.multi_label else ("no", "misclassification")
            raise ProbeError(f"This is {kind} multi-label model, so its goal is {goal}, and not {type(self).__name__}.")
        self._rough = screening_copy(self.model) if screen else None
        self.target_class = None if target_class is None else self._class_of(target_class, "target_class")
        self._warned_of_order = False
        self._outputs: dict[Hashable, torch.Tensor] = {}

    def _class_of(self, label: object, role: str) -> int:
        classes = self.model.labels and real_classes(self.model.labels)
        if isinstance(label, NamedLabel | LabelSet) and classes:
            return label.class_in(classes)
        if isinstance(label, Integral):
            index = int(label) if 0 <= int(label) < (len(classes) if classes else math.inf) else None
        else:
            index = match_label(label, classes) if classes and isinstance(label, str) else None
        if index is None:
            known = ", ".join(f"{n} ({name})" for n, name in enumerate(classes or ())) or "numbered from 0"
            raise ProbeError(f"{role} {str(label)[:60]!r} is not one of the model's classes, which are {known}.")
        return index

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: object) -> object:
        return super().init_attack_example(attacked_text, self._truth_for(attacked_text, ground_truth_output))

    def _truth_for(self, attacked_text: AttackedText, ground_truth_output: object) -> int | list[int]:
        label = self._class_of(ground_truth_output, "The label")
        names = attacked_text.attack_attrs.get("label_names")
        is_named = isinstance(ground_truth_output, NamedLabel)
        if names and self.model.labels and not is_named:
            self._check_order(names)
        # The log names a prediction by this list, so it must be in the model's order and have every class.
        if self.model.labels and (is_named or len(names or ()) != len(self.model.labels)):
            attacked_text.attack_attrs["label_names"] = self.model.labels
        return label

    def _check_order(self, names: list[str]) -> None:
        matches = [match_label(name, self.model.labels) for name in names]
        if None not in matches and matches != list(range(len(names))) and not self._warned_of_order:
            self._warned_of_order = True
            logger.warning(
                f"The data numbers its classes {names} and the model {self.model.labels}, so the results will be "
                "wrong. Read the data with textattack_probe.load_dataset, which matches them by name."
            )

    def _model_input(self, text: AttackedText) -> ModelInput:
        return model_input(columns_of(text))

    def _call_model_uncached(self, attacked_text_list: Sequence[AttackedText]) -> list[torch.Tensor]:
        """Texts that reach the network as the same tokens are evaluated once for an example."""
        inputs = [self._model_input(text) for text in attacked_text_list]
        keys = [hash(key) for key in self.model.cache_keys(inputs)]
        new = {key: text for key, text in zip(keys, attacked_text_list, strict=True) if key not in self._outputs}
        self._outputs.update(zip(new, self._evaluate(list(new.values())), strict=True))
        return [self._outputs[key] for key in keys]

    def _evaluate(self, texts: list[AttackedText]) -> list[torch.Tensor]:
        if self._rough is None or not self._outputs:  # An example's first text is its original.
            return self._ask(self.model, texts)
        outputs = self._ask(self._rough, texts)
        self.model.meter.screening_passes += len(texts)
        doubtful = [place for place, output in enumerate(outputs) if not self._is_clearly_right(output)]
        for place, output in zip(doubtful, self._ask(self.model, [texts[at] for at in doubtful]), strict=True):
            outputs[place] = output
        return outputs

    def _is_clearly_right(self, output: torch.Tensor) -> bool:
        return bool(output[self.ground_truth_output] > _SAFE_LEAD * output.topk(2).values[1])

    def clear_cache(self) -> None:
        super().clear_cache()
        self._outputs.clear()

    @property
    def _harmless(self) -> tuple[int, int | None]:
        return self.ground_truth_output, self.model.abstain_class

    def _is_goal_complete(self, model_output: torch.Tensor, _: AttackedText) -> bool:
        predicted = int(model_output.argmax())
        return predicted not in self._harmless and self.target_class in (None, predicted)

    def _should_skip(self, model_output: torch.Tensor, _: AttackedText) -> bool:
        if len(model_output) <= self.ground_truth_output and model_output.count_nonzero() > 1:
            raise ProbeError(f"The label is {self.ground_truth_output}, but the model has {len(model_output)} classes.")
        is_wrong = int(model_output.argmax()) != self.ground_truth_output
        return bool(is_wrong or self.ground_truth_output == self.target_class)

    def _get_score(self, model_output: torch.Tensor, _: AttackedText) -> float:
        scores: list[float] = model_output.tolist()
        if self.target_class is not None:
            return scores[self.target_class] if self.target_class < len(scores) else 0.0
        # Not 1 - p, which rounds to 0 on a confident model and hides the first steps of progress.
        return sum(score for index, score in enumerate(scores) if index not in self._harmless)

    def extra_repr_keys(self) -> list[str]:
        return [] if self.target_class is None else ["target_class"]
