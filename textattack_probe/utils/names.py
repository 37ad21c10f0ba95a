"""What kind of thing a model's or a data set's name stands for."""

import os
from typing import TypeGuard

OPENAI = "openai:"


def is_name(value: object) -> TypeGuard[str | os.PathLike[str]]:
    """Whether a model or a data set is given by a name or a path, and not as an object."""
    return isinstance(value, str | os.PathLike)


def is_url(name: object) -> bool:
    return isinstance(name, str) and name.lower().startswith(("http://", "https://"))


def is_remote_name(name: object) -> bool:
    return is_url(name) or (isinstance(name, str) and name.startswith(OPENAI))
