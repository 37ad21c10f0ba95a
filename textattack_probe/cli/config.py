"""The options of `check` from a TOML file. They become the command's defaults, so a flag still wins."""

import json
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils.notices import one_line

_TABLE = "textattack-probe"
_ALIASES = {"n": "num_examples", "threats": "threat", "text_columns": "text_column"}
_REPEATABLE = ("threat", "fail_under", "threshold", "keep", "text_column", "label_column")
_SWITCHES = ("stratify", "unlabelled", "blur", "multi_label", "no_answer", "header", "trust_code", "stop_early")


def _apply(context: typer.Context, given: Path | None) -> Path | None:
    path = given or _nearest_pyproject()
    if path and (table := _read(path, named=given is not None)):
        known = [parameter.name or "" for parameter in context.command.params if parameter.name != "config"]
        context.default_map = dict(_option(key, value, known, path) for key, value in table.items())
        typer.echo(one_line(f"Using the options in {path}."), err=True)
    return given


Config = Annotated[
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


def _read(path: Path, *, named: bool) -> dict[str, Any]:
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


def _option(key: str, value: Any, known: list[str], path: Path) -> tuple[str, Any]:
    """Values become text, as flags give them, so that both are checked in the same way."""
    name = _ALIASES.get(key.replace("-", "_"), key.replace("-", "_"))
    if name not in known:
        choices = ", ".join(one.replace("_", "-") for one in known)
        raise ProbeError(f"{path}: check has no option {key!r}. Its options are: {choices}.")
    if name in ("fail_under", "threshold") and isinstance(value, dict):
        value = [f"{threat}={least}" for threat, least in value.items()]
    if name == "body" and isinstance(value, dict | list):
        value = json.dumps(value, default=str)
    if name == "labels" and isinstance(value, list):
        value = ",".join(map(str, value))
    values = value if name in _REPEATABLE and isinstance(value, list) else [value]
    if not all(isinstance(one, str | int | float) and isinstance(one, bool) == (name in _SWITCHES) for one in values):
        raise ProbeError(f"{path}: {value!r} is not a value for {key}.")
    texts = [_beside(path, name, str(one)) for one in values]
    return name, texts if name in _REPEATABLE else texts[0]


def _beside(config: Path, name: str, value: str) -> str:
    """A path in the file is relative to the file."""
    if config.parent == Path() or value.startswith("~"):
        return value
    file = value.rpartition(":")[0] if ".py:" in value else value
    exists = os.path.exists(config.parent / file)  # noqa: PTH110 (Path.exists raises on a long prompt)
    is_path = name in ("out", "baseline") or (name in ("model", "data", "prompt") and exists)
    is_path |= name == "padding" and value != "data"
    return str(config.parent / value) if is_path else value
