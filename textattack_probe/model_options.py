"""The keywords that say how to ask a server or a prompted model. docs/endpoints.md has their meanings."""

import os
from collections.abc import Mapping
from typing import Any, TypedDict

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import CONTAINS, F1
from textattack_probe.utils.validation import check_choice, check_count, check_positive

OPENAI = "openai:"


class ModelOptions(TypedDict, total=False):
    prompt: str | os.PathLike[str] | None
    system_prompt: str | None
    max_new_tokens: int | None
    score: str | None
    base_url: str | None
    body: Any
    answer_path: str | None
    api_key_env: str | None
    api_key_header: str | None
    batch_size: int | None
    timeout: float | None
    rate: float | None


NAMES = tuple(ModelOptions.__annotations__)


def is_url(name: object) -> bool:
    return isinstance(name, str) and name.lower().startswith(("http://", "https://"))


def is_remote_name(name: object) -> bool:
    return is_url(name) or (isinstance(name, str) and name.startswith(OPENAI))


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def checked_options(options: Mapping[str, Any], function: str) -> dict[str, Any]:
    """Those that are given."""
    if unknown := [name for name in options if name not in NAMES]:
        raise TypeError(f"{function}() got an unexpected keyword argument {unknown[0]!r}")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name in ("max_new_tokens", "batch_size"):
            check_count(flag_of(name), value)
        elif name in ("timeout", "rate"):
            check_positive(flag_of(name), value)
        elif name == "score":
            check_choice("score", value, (F1, CONTAINS))
        elif name == "prompt" and isinstance(value, os.PathLike):
            given[name] = os.fspath(value)
        elif name != "body" and not isinstance(value, str):
            raise ProbeError(f"{flag_of(name)} must be a text, not a {type(value).__name__}.")
    return given
