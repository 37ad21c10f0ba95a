"""What every victim has: a count of what it was asked, and a window of text that it can see."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import Any

from textattack.models.wrappers import ModelWrapper

from textattack_probe.text.spans import Span
from textattack_probe.utils.lanes import batched, clock, current_lane

ModelInput = str | tuple[str, ...]
StoredForm = dict[str, str | int | bool]
# As TextAttack batches one example's queries, so a function that works there gets no more at once.
TEXTS_A_CALL = 32
# One for all meters, since a meter is copied and pickled, and a lock cannot be.
_COUNTING = Lock()


@dataclass(slots=True)
class Meter:
    """Sequences sent through a victim's network, a backward pass counting two, and the time spent there."""

    passes: int = 0
    seconds: float = 0.0
    screening_passes: int = 0  # those of the passes that went through a screening copy

    @contextmanager
    def running(self, passes: int) -> Iterator[None]:
        started = clock()
        try:
            yield
        finally:
            self.add(passes, clock() - started)

    def add(self, passes: int, seconds: float = 0.0) -> None:
        with _COUNTING:
            self.passes += passes
            self.seconds += seconds

    def set_to(self, other: "Meter") -> None:
        self.passes, self.seconds, self.screening_passes = other.passes, other.seconds, other.screening_passes

    def plus(self, other: "Meter") -> "Meter":
        screened = self.screening_passes + other.screening_passes
        return Meter(self.passes + other.passes, self.seconds + other.seconds, screened)

    def minus(self, other: "Meter") -> "Meter":
        return self.plus(Meter(-other.passes, -other.seconds, -other.screening_passes))


class Victim(ModelWrapper):
    """A model under attack. TextAttack requires the attribute `model`."""

    model_task: str | None = None  # as `--task` names it
    origin: str | None = None  # the name that `load_victim` opened it by
    notices: Sequence[str] = ()  # reasons why it may differ from the model that its owner runs

    def __init__(self, model: object) -> None:
        self.model = model
        self.meter = Meter()

    def ask(self, inputs: Sequence[ModelInput]) -> Sequence[Any]:
        """Return the outputs. Our classes share batches from within, and a user's gets other examples' inputs too."""
        if self.is_ours or current_lane() is None:
            return self(inputs)  # type: ignore[no-any-return]
        metered = batched(id(self), self._metered, inputs, TEXTS_A_CALL)
        self.meter.passes += round(sum(passes for _, passes in metered))
        return [output for output, _ in metered]

    def _metered(self, inputs: list[ModelInput]) -> list[tuple[object, float]]:
        """Return each output, with an equal share of the call's passes."""
        before = self.meter.passes
        outputs = self(inputs)
        spent, self.meter.passes = self.meter.passes - before, before
        return [(output, spent / len(inputs)) for output, _ in zip(outputs, inputs, strict=True)]

    @property
    def is_ours(self) -> bool:
        return is_our_class(self)

    @property
    def parts(self) -> Sequence["Victim"]:
        """The victims that it is made of, beside its own `model`. They belong to its identity."""
        return ()

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        """Learn from a few clean texts how the model answers, or raise a `ProbeError` that names the flag to give."""

    @property
    def answer_form(self) -> StoredForm | None:
        """How its answers are read, as JSON with a `description`. It is None where there is no choice."""
        return None

    def adopt(self, answer_form: StoredForm | None) -> None:
        """Take over the form that another copy of this model has settled."""

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        """Return the parts of an example that truncation hides from the model, as far as we can know."""
        return []


def is_our_class(victim: Victim) -> bool:
    return type(victim).__module__.startswith("textattack_probe.")


def model_input(columns: Mapping[str, str]) -> ModelInput:
    """Return an example as TextAttack hands it to a wrapper: one text, or a tuple of them."""
    texts = tuple(columns.values())
    return texts[0] if len(texts) == 1 else texts
