"""A quicker, rougher copy of a classifier, for ruling candidates out."""

import copy

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.models.kernels import has_bfloat16
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.local.transformer import TransformerClassifier


def screening_copy(victim: Classifier) -> Classifier:
    """The network in bfloat16. Its passes go on the victim's meter."""
    if type(victim) is not TransformerClassifier:
        raise ProbeError("screen=True copies the network, so it needs a Hugging Face classifier with no wrapper.")
    if victim.model.dtype is not torch.float32:
        raise ProbeError(f"screen=True would save nothing: this model already runs in {victim.model.dtype}.")
    if not has_bfloat16(victim.model.device):
        raise ProbeError(f"screen=True would be slower: this {victim.model.device.type} has no bfloat16 arithmetic.")
    rough = copy.copy(victim)
    rough.model = copy.deepcopy(victim.model).bfloat16()
    return rough
