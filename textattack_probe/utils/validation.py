"""Checks on options, and the reading of those written TextAttack's way, `name^key=value,key=value`."""

import ast
import inspect
import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from textattack_probe.errors import ProbeError


def parse_options(spec: str) -> tuple[str, dict[str, Any]]:
    """Split `probe-char^ranking='rollout'` into the name and its keywords. Nothing is evaluated."""
    name, _, text = spec.partition("^")
    try:
        call = ast.parse(f"options({text})", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise ValueError(text)
        return name, {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError) as error:
        raise ProbeError(
            f"Cannot read the options in {spec!r}. Write key=value pairs with commas between them and quotes "
            f"around text, as in \"{name}^language='en',seed=1\"."
        ) from error


def check_names(owner: str, function: Callable[..., Any], given: Iterable[str]) -> None:
    """Refuse keywords that `function` does not take."""
    parameters = inspect.signature(function).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return
    for name in given:
        if name not in parameters:
            known = ", ".join(option for option in parameters if option not in ("cls", "model_wrapper"))
            raise ProbeError(f"{owner} has no option {name!r}. Its options are: {known or 'none'}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ProbeError(f"Unknown {name} {value!r}. Choose one of: {', '.join(choices)}.")


def check_choices(name: str, each: str, values: object, choices: Collection[str]) -> tuple[str, ...]:
    """One choice or several, as a tuple."""
    if not values or not isinstance(values, str | list | tuple):
        raise ProbeError(f"{name} must list some of: {', '.join(choices)}.")
    chosen = (values,) if isinstance(values, str) else tuple(values)
    for value in chosen:
        check_choice(each, value, choices)
    return chosen


def check_count(name: str, value: object, minimum: int = 1, *, optional: bool = False) -> None:
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, int) or value < minimum:
        raise ProbeError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def check_share(name: str, value: object, *, optional: bool = False) -> None:
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ProbeError(f"{name} must be a number from 0 to 1 (0.2 is 20%), not {value!r}.")


def check_positive(name: str, value: object, *, optional: bool = False) -> None:
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise ProbeError(f"{name} must be a number above 0, not {value!r}.")


def as_list(value: str | Sequence[str] | None) -> list[str]:
    """The values of a flag that can be repeated."""
    return [value] if isinstance(value, str) else list(value or ())


def by_name(given: Any) -> dict[str | None, Any]:
    """From a value, `NAME=VALUE`, a mapping, or a list of those. A value without a name is under None."""
    if given is None:
        return {}
    if isinstance(given, Mapping):
        return {str(name): value for name, value in given.items()}
    if isinstance(given, list | tuple):
        pairs = [pair for one in given for pair in by_name(one).items()]
        if sum(name is None for name, _ in pairs) > 1:
            raise ProbeError(f"Of several values, all but one need a name, as in NAME=0.3. These do not: {given}.")
        return dict(pairs)
    if isinstance(given, str) and "=" in given:
        name, _, value = given.rpartition("=")
        return {name.strip(): value}
    return {None: given}


def check_flag(name: str, value: object, *, optional: bool = False) -> None:
    if not isinstance(value, bool) and not (optional and value is None):
        raise ProbeError(f"{name} must be True or False, not {value!r}.")


def check_text(name: str, value: object) -> None:
    if not isinstance(value, str | os.PathLike):
        raise ProbeError(f"{name} must be a text, not a {type(value).__name__}.")
