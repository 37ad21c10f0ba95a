"""What some victims have and others lack."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class HasTokenizer(Protocol):
    tokenizer: Any


@runtime_checkable
class CallsFunction(Protocol):
    function: object


@runtime_checkable
class HasConfig(Protocol):
    """A network from Transformers, or one like it."""

    config: Any


@runtime_checkable
class HasSettings(Protocol):
    """A victim whose answers depend on more than its weights, such as a prompt or a URL."""

    def settings(self) -> Mapping[str, object]: ...
