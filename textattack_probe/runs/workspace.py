"""The folder that a training writes: whose it is, and what a second run of the command may do with it."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.utils.files import read_versioned, replacing

FORMAT_VERSION, NEWEST_FORMAT = 1, 3
UNFINISHED = "unfinished"


def is_finished(folder: Path, marker: str, request: Mapping[str, Any], newer: Mapping[str, Any] | None = None) -> bool:
    """Whether this very request has been carried out there. Any other contents are refused, never overwritten.

    `newer` are settings that a folder from an earlier release does not state.
    """
    for path in (folder / marker, folder / UNFINISHED / "request.json"):
        if path.is_file():
            old, new = read_versioned(path, NEWEST_FORMAT).get("request") or {}, json.loads(json.dumps(request))
            new |= {name: value for name, value in (newer or {}).items() if name in old}
            if differences := [name for name in new if old.get(name) != new[name]]:
                raise ProbeError(
                    f"{folder} holds another training. What has changed: {', '.join(differences)}. "
                    "Choose another --out, or delete the folder."
                )
            if finished := path.name == marker:
                shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
            return finished
    if any(path.name != ".lock" and not _is_unclaimed(path) for path in folder.iterdir()):
        raise ProbeError(f"{folder} is not empty. Choose another --out.")
    return False


def _is_unclaimed(path: Path) -> bool:
    """A run that was killed as it wrote its request leaves this."""
    return path.name == UNFINISHED and path.is_dir() and all(one.suffix == ".partial" for one in path.iterdir())


@contextmanager
def working(folder: Path, request: Mapping[str, Any]) -> Iterator[Path]:
    """A place for what is needed only to go on after a stop. It is removed once the work is done."""
    work = folder / UNFINISHED
    with replacing(work / "request.json") as file:
        json.dump({"format_version": FORMAT_VERSION, "request": request}, file)
    yield work
    shutil.rmtree(work)
