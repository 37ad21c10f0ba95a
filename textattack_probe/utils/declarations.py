"""An option is a field of a dataclass, annotated with its help and its check. Keywords and flags derive from that."""

import functools
import inspect
import json
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass, fields
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, get_args, get_origin

Keywords = ParamSpec("Keywords")
Group = TypeVar("Group", bound="Options")
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Option:
    """What a field's type and default do not say about an option."""

    help: str
    check: Callable[[str, Any], None] | None = None  # It is given the flag and any value but None.
    metavar: str | None = None
    flags: tuple[str, ...] = ()  # By default the flag is the keyword with hyphens.
    off: str | None = None  # The flag that sets a switch to False.
    is_path: bool = False  # Whether a configuration file may give it as a path beside itself.
    with_commas: bool = False  # Whether the flag takes a list as one value.


@dataclass(frozen=True, slots=True)
class Declaration:
    """One option of a group."""

    name: str
    annotation: object
    default: object
    is_positional: bool
    option: Option

    @property
    def flags(self) -> tuple[str, ...]:
        return self.option.flags or (flag_of(self.name),)

    @property
    def types(self) -> set[object]:
        """The alternatives of its type, without None and without type arguments."""
        alternatives = get_args(self.annotation) if isinstance(self.annotation, UnionType) else (self.annotation,)
        return {get_origin(one) or one for one in alternatives} - {NoneType}

    @property
    def is_repeatable(self) -> bool:
        return Sequence in self.types and not self.option.with_commas


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. A command's options inherit from several groups."""

    def __post_init__(self) -> None:
        for one in declarations(type(self)).values():
            if one.option.check and (value := getattr(self, one.name)) is not None:
                one.option.check(one.flags[0], value)

    def given(self, *groups: type["Options"]) -> dict[str, Any]:
        """Return the options that differ from their defaults. With `groups`, only those that belong to one."""
        own = declarations(type(self))
        names = [field.name for group in groups for field in fields(group)] or own
        values = {name: getattr(self, name) for name in names}
        return {name: value for name, value in values.items() if not _is_default(value, own[name].default)}


def _is_default(value: object, default: object) -> bool:
    if isinstance(value, list | tuple) and not value:
        return True
    return value is default or (isinstance(value, int | float | str) and value == default)


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def flag_values(declared: Declaration, value: object) -> list[str]:
    """Return a keyword's value as the texts that its flag would be given."""
    if declared.is_repeatable and isinstance(value, dict):
        return [f"{name}={one}" for name, one in value.items()]
    if declared.is_repeatable and isinstance(value, list):
        return list(map(str, value))
    if declared.option.with_commas and isinstance(value, list):
        return [",".join(map(str, value))]
    return [json.dumps(value, default=str) if isinstance(value, dict | list) else str(value)]


def declarations(group: type[Options]) -> dict[str, Declaration]:
    """Return a group's options by keyword: the positional ones, then its own, then those that it inherits."""
    found = {}
    for field in fields(group):
        annotation, option = get_args(field.type)
        default = inspect.Parameter.empty if field.default is MISSING else field.default
        found[field.name] = Declaration(field.name, annotation, default, not field.kw_only, option)
    positional = [name for name in found if found[name].is_positional]
    by_class = [name for base in group.__mro__ for name in inspect.get_annotations(base)]
    return {name: found[name] for name in [*positional, *by_class]}


def signature_of(group: type[Options]) -> inspect.Signature:
    own = inspect.signature(group).parameters
    return inspect.Signature(
        [own[name].replace(annotation=one.annotation) for name, one in declarations(group).items()]
    )


def takes_keywords_of(
    group: Callable[Keywords, Group],
) -> Callable[[Callable[[Group], Value]], Callable[Keywords, Value]]:
    """Turn a function of one group into a function of its keywords, which `help()` and type checkers then show."""
    assert isinstance(group, type)
    signature = signature_of(group)

    def decorate(function: Callable[[Group], Value]) -> Callable[Keywords, Value]:
        @functools.wraps(function)
        def with_keywords(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Value:
            try:
                signature.bind(*arguments, **keywords)
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            return function(group(*arguments, **keywords))

        returned = function.__annotations__["return"]
        vars(with_keywords)["__signature__"] = signature.replace(return_annotation=returned)
        with_keywords.__annotations__ = {name: one.annotation for name, one in signature.parameters.items()}
        with_keywords.__doc__ = _with_arguments(function.__doc__ or "", group)
        return with_keywords

    return decorate


def _with_arguments(docstring: str, group: type[Options]) -> str:
    lines = [
        textwrap.fill(f"{name}: {one.option.help}", 120, initial_indent=" " * 8, subsequent_indent=" " * 12)
        for name, one in declarations(group).items()
    ]
    return docstring.replace("    Example:", "\n".join(["    Args:", *lines, "", "    Example:"]))
