"""The trainer with our loss. Importing its base class takes half a second, so only training imports this module."""

import torch
import transformers
from transformers import PreTrainedModel

from textattack_probe.defenses.training.trainer import SOFT_LABELS, Features
from textattack_probe.models.kernels import FastLinear, has_bfloat16


class SoftLabelTrainer(transformers.Trainer):
    """A row may give a probability for each class in place of its label."""

    def compute_loss(self, model: PreTrainedModel, inputs: Features, *args: object, **options: object) -> object:
        # The weights and the loss stay in float32. A GPU is quick enough without mixed precision.
        mixed = self.args.device.type == "cpu" and has_bfloat16(self.args.device)
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed), FastLinear():
            if (soft := inputs.pop(SOFT_LABELS, None)) is not None:
                return torch.nn.functional.cross_entropy(model(**inputs).logits.float(), soft)
            return super().compute_loss(model, inputs, *args, **options)
