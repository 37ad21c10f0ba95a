"""The sentences of a check's `--padding`."""

from textattack_probe.datasets.padding import drawn_sentences, padding_sentences
from textattack_probe.engine.inputs import Inputs
from textattack_probe.engine.request import Request
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.detection import OTHER
from textattack_probe.tasks.names import DETECTION

FROM_THE_DATA = "data"


def padding_of(request: Request, inputs: Inputs, max_words: int) -> list[str]:
    """Empty for the bundled ones."""
    if request.padding is None:
        return []
    if not (isinstance(request.padding, str) and request.padding == FROM_THE_DATA):
        return padding_sentences(request.padding, request.detect, max_words, request.seed)
    if inputs.dataset.task != DETECTION:
        raise ProbeError("--padding data needs --detect. Without it, another class's sentence would change the label.")
    texts = (max(example.texts, key=len) for example in inputs.dataset.examples if example.truth == OTHER)
    return drawn_sentences(texts, max_words, request.seed, f"the other classes of {inputs.data_name}")
