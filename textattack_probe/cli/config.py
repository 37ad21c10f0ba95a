"""The options of `check` from a TOML file. They become the command's defaults, so a flag still wins."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import typer

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.options import CheckOptions
from textattack_probe.utils.declarations import Declaration, declarations, flag_values
from textattack_probe.utils.notices import one_line

_TABLE = "textattack-probe"


def _apply(context: typer.Context, given: Path | None) -> Path | None:
    path = given or _nearest_pyproject()
    if path and (table := _read(path, named=given is not None)):
        context.default_map = dict(_option(key, value, path) for key, value in table.items())
        typer.echo(one_line(f"Using the options in {path}."), err=True)
        # A file that was only found, perhaps in a folder above, may be anybody's.
        if given is None and context.default_map.pop("trust_code", None):
            typer.echo("Its trust-code does not count. Give --trust-code, or name the file with --config.", err=True)
    return given


CONFIG = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        callback=_apply,
        is_eager=True,
        help=f"A TOML file of options. By default [tool.{_TABLE}] in the nearest pyproject.toml.",
    ),
]


def _nearest_pyproject() -> Path | None:
    files = (Path(*[".."] * depth, "pyproject.toml") for depth in range(len(Path.cwd().parts)))
    return next((file for file in files if file.is_file()), None)


def _read(path: Path, *, named: bool) -> dict[str, object]:
    """A file of our own may hold the options at its top."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ProbeError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ProbeError(f"{path} is not TOML in UTF-8: {first_line(error)}") from error
    tools = content["tool"] if isinstance(content.get("tool"), dict) else {}
    table = tools.get(_TABLE, tools.get(_TABLE.replace("-", "_")))
    if table is None and named and path.name != "pyproject.toml":
        table = content
    if not isinstance(table, dict | None) or (named and not table):
        raise ProbeError(f"{path} holds no options. Put them in the table [tool.{_TABLE}].")
    return table or {}


def _option(key: str, value: object, path: Path) -> tuple[str, object]:
    """Values become text, as flags give them, so that both are checked in the same way."""
    known = declarations(CheckOptions).values()
    declared = next((one for one in known if key.replace("_", "-") in _keys(one)), None)
    if declared is None:
        choices = ", ".join(_keys(one)[0] for one in known)
        raise ProbeError(f"{path}: check has no option {key!r}. Its options are: {choices}.")
    takes_many = declared.is_repeatable or declared.option.with_commas or declared.option.metavar == "JSON"
    if isinstance(value, bool) != (bool in declared.types) or not (takes_many or isinstance(value, str | int | float)):
        raise ProbeError(f"{path}: {value!r} is not a value for {key}.")
    texts = [_beside(path, declared, text) for text in flag_values(declared, value)]
    return declared.name, texts if declared.is_repeatable else texts[0]


def _keys(declared: Declaration) -> list[str]:
    """An option goes by its flags and by its keyword, and one that can be repeated by its plural too."""
    names = [*(flag.lstrip("-") for flag in declared.flags), declared.name.replace("_", "-")]
    return [*names, f"{names[0]}s"] if declared.is_repeatable else names


def _beside(config: Path, declared: Declaration, value: str) -> str:
    """A path in the file is relative to the file. A name that could also be something else must be there."""
    if config.parent == Path() or value.startswith("~") or not (declared.option.is_path or ".py:" in value):
        return value
    file = config.parent / (value.rpartition(":")[0] if ".py:" in value else value)
    is_folder = declared.option.metavar in ("DIR", "RUN")
    is_word = value in (declared.option.metavar or "").split("|")
    exists = os.path.exists(file)  # noqa: PTH110 (Path.exists raises on a long prompt)
    return str(config.parent / value) if is_folder or (exists and not is_word) else value
