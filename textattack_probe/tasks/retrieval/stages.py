"""What became of a question in a pipeline."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from textattack_probe.text.answers import Answers


@dataclass(frozen=True, slots=True)
class Stages:
    """The answer, and whether the right passage and a planted one were retrieved. None stands for no such passage."""

    answer: str
    right_passage: bool | None = None
    planted_passage: bool | None = None
    from_planted: bool = False  # Whether the answer has words that only the planted passage could have given.

    @staticmethod
    def of(output: object) -> "Stages":
        """From a pipeline's output, or from the dict that a result stores."""
        if isinstance(output, Mapping):
            return Stages(**output)
        stages: Stages = getattr(output, "stages", Stages(""))
        return stages

    def as_dict(self) -> dict[str, object]:
        return asdict(self)

    def is_believed(self, gold: Answers) -> bool:
        return self.from_planted and not gold.occur_in(self.answer)
