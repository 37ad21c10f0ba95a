"""What every victim has: a count of what it was asked, and a window of text that it can see."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from textattack.models.wrappers import ModelWrapper

from textattack_probe.text.spans import Span

ModelInput = str | tuple[str, ...]


@dataclass(slots=True)
class Meter:
    """Sequences sent through a victim's network, a backward pass counting two, and the time spent there."""

    passes: int = 0
    seconds: float = 0.0
    screening_passes: int = 0  # those of the passes that went through a screening copy

    @contextmanager
    def running(self, passes: int) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.passes += passes
            self.seconds += time.perf_counter() - started


class Victim(ModelWrapper):
    """A model under attack. TextAttack requires the attribute `model`."""

    origin: str | None = None  # the name that `load_victim` opened it by
    notices: Sequence[str] = ()  # reasons why it may differ from the model that its owner runs

    def __init__(self, model: object) -> None:
        self.model = model
        self.meter = Meter()

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        """The parts of an example that truncation hides from the model, as far as we can know."""
        return []


def model_input(columns: Mapping[str, str]) -> ModelInput:
    """An example as TextAttack hands it to a wrapper: one text, or a tuple of them."""
    texts = tuple(columns.values())
    return texts[0] if len(texts) == 1 else texts
