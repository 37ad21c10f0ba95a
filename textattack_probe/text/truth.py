"""The base of the ground truths that are more than a number."""

from abc import abstractmethod
from collections.abc import Mapping


class Truth(str):
    """It is a `str`, because TextAttack lets only `int` and `str` through as a ground truth."""

    @abstractmethod
    def as_dict(self) -> Mapping[str, object]:
        """Return it as a result stores it."""
