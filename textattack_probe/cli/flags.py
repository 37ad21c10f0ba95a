"""Makes a Typer command of a function that takes a group of options."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, TypeVar

import typer

from textattack_probe.cli.config import CONFIG
from textattack_probe.utils.declarations import Declaration, Options, declarations

Group = TypeVar("Group", bound=Options)


def as_command(
    function: Callable[[Group], None], *, configurable: bool = False, **defaults: object
) -> Callable[..., None]:
    """`defaults` are for options that have none in Python. A `configurable` command also takes `--config`."""
    group = function.__annotations__["options"]
    parameters = [_parameter(one, defaults.get(name, one.default)) for name, one in declarations(group).items()]
    if configurable:
        parameters.append(inspect.Parameter("config", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=CONFIG))

    @functools.wraps(function)
    def command(config: object = None, **values: object) -> None:
        function(group(**values))

    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command


def _parameter(declared: Declaration, default: object) -> inspect.Parameter:
    option = declared.option
    if declared.is_positional:
        details = typer.Argument(metavar=option.metavar or declared.name.upper(), help=option.help)
    else:
        flags = [f"{flag}/{option.off}" if option.off else flag for flag in declared.flags]
        help_text = f"{option.help} Repeatable." if declared.is_repeatable else option.help
        details = typer.Option(*flags, metavar=option.metavar, help=help_text)
    annotation = Annotated[_flag_type(declared), details]  # type: ignore[valid-type]
    return inspect.Parameter(declared.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _flag_type(declared: Declaration) -> object:
    """Whatever else a keyword takes, its flag is a switch, a number or text."""
    if declared.is_repeatable:
        return list[str]
    return next((one for one in (bool, int, float) if declared.types == {one}), str)
