"""BERT Probe's implicit defense: a class for "this text was tampered with" (Khan et al., 2022)."""

import math
from collections.abc import Hashable, Sequence
from typing import Self

import torch

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.calibration import allowed_by_chance
from textattack_probe.errors import ProbeError
from textattack_probe.utils.validation import check_share
from textattack_probe.victims.base import ModelInput

_TINY = 1e-300


class AbstainDefense(Defense):
    """Abstains when the model's ABSTAIN class is likelier than a threshold, and else gives its best other class.

    The scores are rescaled so that the greatest is always the decision.

    Args:
        model_wrapper: A classifier whose last class is named ABSTAIN.
        threshold: That class's probability, between 0 and 1.
    """

    def __init__(self, model_wrapper: object, threshold: float = 0.5) -> None:
        super().__init__(model_wrapper)
        if self.abstain_class is None:
            raise ProbeError("This model has no last class named ABSTAIN. `textattack-probe defend abstain` adds one.")
        check_share("threshold", threshold)
        self.threshold = threshold

    @classmethod
    def calibrated(cls, model_wrapper: object, clean: Sequence[ModelInput], max_abstention: float) -> Self:
        """A defense with the lowest threshold at which, with 90% confidence, it declines at most `max_abstention`.

        `clean` are texts that the model was not trained on. Too few for that confidence put it above them all.
        """
        check_share("max_abstention", max_abstention)
        if not clean:
            raise ProbeError("Calibration needs some clean texts.")
        defense = cls(model_wrapper)
        scores = sorted(defense.inner(clean)[:, -1].tolist(), reverse=True)
        allowed = allowed_by_chance(len(scores), max_abstention)
        # The margin keeps a calibration text on its side of the threshold whatever batch it is rounded in.
        defense.threshold = min(1.0, scores[allowed] + 1e-4 * scores[allowed] * (1 - scores[allowed]))
        return defense

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        logs = self.inner(text_input_list).clamp(min=_TINY).log()
        classes = logs[:, :-1]
        limit = math.log(max(self.threshold, _TINY)) - math.log(max(1 - self.threshold, _TINY))
        excess = logs[:, -1] - classes.logsumexp(1) - limit
        return torch.cat([classes, (classes.amax(1) + excess)[:, None]], 1).softmax(1)

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return self.inner.cache_keys(inputs)

    def settings(self) -> dict[str, object]:
        return {"kind": "abstain", "threshold": self.threshold}
