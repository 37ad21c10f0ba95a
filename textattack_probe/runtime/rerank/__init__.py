"""The core of `rerank`. It defends a reader, so it has a `protect` of its own in the place of a layer."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..sentences import as_given, as_one_text
from .screening import removals, without

Answer = TypeVar("Answer")


def screen(question: str, context: str | Sequence[str]) -> str | list[str]:
    """Return the passage, or the list of passages, without what looks like a distractor for the question."""
    if not isinstance(question, str) or not all(isinstance(one, str) for one in context):
        raise TypeError("The question must be a str, and the context a str or a list of them.")
    text = context if isinstance(context, str) else as_one_text(context)
    kept = without(text, removals(question, text))
    return kept if isinstance(context, str) else list(as_given(kept))


def protect(answer: Callable[[str, str | list[str]], Answer]) -> Callable[[str, str | Sequence[str]], Answer]:
    """Return the defended `answer(question, context)`. Offsets in its answers point into what `screen` gives."""
    if not callable(answer):
        raise TypeError(f"protect takes a function of a question and a context, not a {type(answer).__name__}.")
    return lambda question, context: answer(question, screen(question, context))
