"""The proof that a detector flags every text that has the same letters and digits as a given one."""

import math

from textattack_probe.defenses.base import Wrapper, layers_of
from textattack_probe.defenses.decision import Decision
from textattack_probe.defenses.layered import LayerDefense, as_model
from textattack_probe.defenses.normalize.wrapper import NormalizeDefense
from textattack_probe.runtime.normalize.detector import NormalizeViews
from textattack_probe.runtime.views import ViewLayer
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.probabilities import under_a_threshold

# In log-odds. A score moves a little with the batch that its text is in.
_MARGIN = 0.01


def is_certified(victim: Victim, example: ModelInput) -> bool | None:
    """Whether a deterministic model flags all texts with the example's canonical form. None if there can be no proof.

    Each such text has the form and what is made of it among its views, so it scores at least as they do, less their
    penalties. The layers further out must not be able to lower it again.
    """
    if not isinstance(victim, Decision) or victim.detect is None or victim.abstain_class is not None:
        return None
    for wrapper in reversed(layers_of(victim.inner)[1]):
        if not _only_raises(wrapper, victim):
            return None
        if type(wrapper) is NormalizeDefense and isinstance(wrapper.layer, NormalizeViews):
            return _flags_form(wrapper, wrapper.layer, example, victim.thresholds.get(victim.detect))
    return None


def _only_raises(wrapper: Wrapper, decision: Decision) -> bool:
    """Whether the layer can only raise the very odds that the decision goes by."""
    if not (isinstance(wrapper, LayerDefense) and isinstance(layer := wrapper.layer, ViewLayer)):
        return False
    # Among three classes, the odds against the likeliest other are not those against all others.
    has_one_rival = wrapper.multi_label or len(wrapper.labels or ()) == 2
    same_odds = has_one_rival or layer.has_threshold == (decision.detect in decision.thresholds)
    return layer.detect == decision.detect and same_odds


def _flags_form(wrapper: NormalizeDefense, layer: NormalizeViews, example: ModelInput, threshold: float | None) -> bool:
    if not (views := layer.shared_views(example)):
        return False
    with under_a_threshold(threshold or 0):
        odds = layer.log_odds(as_model(wrapper.inner).predict([view for _, view in views]), wrapper.multi_label)
    limit = 0.0 if threshold is None else math.log(threshold / (1 - threshold))
    return any(own - layer.penalties[kind] > limit + _MARGIN for (kind, _), own in zip(views, odds, strict=True))
