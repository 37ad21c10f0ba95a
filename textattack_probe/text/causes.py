"""What a group of failures has in common."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cause:
    """`title` is our own plain words, with `{}` in the place of each of the `names`, which are the user's."""

    title: str
    names: tuple[str, ...] = ()
    is_quoted: bool = False  # Whether the names come from the texts, and so are blurred with them.
