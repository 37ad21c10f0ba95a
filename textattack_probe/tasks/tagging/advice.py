"""What to do about a tagger's failures. It has no defense, so there is no command."""

from textattack_probe.runs.plan import Advice

ADVICE = Advice(
    "Where a name is only partly covered, widen the tagger's spans to whole words. Where it is missed, train on such "
    "texts too: a check of the training data exports them with their spans."
)
