"""A model that is named as `module:name` or `file.py:name`."""

import importlib
import importlib.util
import re
import sys
from pathlib import Path
from typing import Any

from textattack_probe.errors import ProbeError, first_line

_FUNCTION = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")


def is_function_name(name: str) -> bool:
    return bool(_FUNCTION.fullmatch(name)) and not Path(name).is_dir()


def absolute_name(function: str) -> str:
    """A name that finds the same function from any folder, if it names a file."""
    where, _, attribute = function.rpartition(":")
    return f"{Path(where).expanduser().resolve()}:{attribute}" if where.endswith(".py") else function


def import_named(name: str) -> Any:
    """Modules in the current folder are found too."""
    where, _, attribute = name.rpartition(":")
    file = Path(where).expanduser() if where.endswith(".py") else None
    if file and not file.is_file():
        raise ProbeError(f"There is no file {where}.")
    if (folder := str((file.parent if file else Path()).resolve())) not in sys.path:
        sys.path.append(folder)
    try:
        found = _run_file(file) if file else importlib.import_module(where)
        for part in attribute.split("."):
            found = getattr(found, part)
    except Exception as error:  # The user's module may raise anything.
        raise ProbeError(f"Cannot import {name}: {type(error).__name__}: {first_line(error)}") from error
    return found


def _run_file(file: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"textattack_probe_model_{file.stem}", file)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
