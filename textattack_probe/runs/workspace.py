"""The folder that a training writes: whose it is, and what a second run of the command may do with it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from textattack_probe.errors import ProbeError
from textattack_probe.runs import migrations
from textattack_probe.runs.formats import read_record, write_record
from textattack_probe.runs.identity import Identity

UNFINISHED = "unfinished"
_REQUEST = "request.json"


@dataclass(frozen=True, slots=True)
class _Claim:
    identity: Identity


def is_finished(folder: Path, marker: str, identity: Identity) -> bool:
    """Whether this very training has been carried out there. Any other contents are refused, and never overwritten."""
    for path in (folder / marker, folder / UNFINISHED / _REQUEST):
        if path.is_file():
            finished = path.name == marker
            read_record(path, _Claim, migrations.training).identity.check_can_go_on(identity, folder, finished=finished)
            if finished:
                shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
            return finished
    if any(path.name != ".lock" and not _is_unclaimed(path) for path in folder.iterdir()):
        raise ProbeError(f"{folder} is not empty. Choose another --out.")
    return False


def _is_unclaimed(path: Path) -> bool:
    """A run that was killed as it wrote its request leaves this."""
    return path.name == UNFINISHED and path.is_dir() and all(one.suffix == ".partial" for one in path.iterdir())


@contextmanager
def working(folder: Path, identity: Identity) -> Iterator[Path]:
    """Give a place for what is needed only to go on after a stop. It is removed once the work is done."""
    work = folder / UNFINISHED
    write_record(work / _REQUEST, _Claim(identity))
    yield work
    shutil.rmtree(work)
