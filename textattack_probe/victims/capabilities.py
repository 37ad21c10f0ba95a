"""What some victims have and others lack."""

from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class HasTokenizer(Protocol):
    tokenizer: Any


@runtime_checkable
class CallsFunction(Protocol):
    function: Any


@runtime_checkable
class HasConfig(Protocol):
    """A network from Transformers, or one like it."""

    config: Any
