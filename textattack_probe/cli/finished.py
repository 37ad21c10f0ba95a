"""Tells that a check's command has nothing left to do, without loading the model or the libraries that run it.

That is known only where files decide all the results: for a plain checkpoint, on data from a file.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import textattack_probe

_MARK = ".finished"
_HUB_NAME = re.compile(r"[\w.-]+(?:/[\w.-]+)?")
# A model with one of these has parts outside its folder.
_NOT_PLAIN = ("adapter_config.json", "defense.json")


def sources(arguments: Mapping[str, Any]) -> str | None:
    """A digest of the arguments, of the files that they name, and of this package. None if that is not all there is."""
    model = None if arguments["trust_code"] or arguments["prompt"] else _checkpoint(arguments["model"])
    named = [Path(name).expanduser() for name in (arguments["data"], arguments["baseline"]) if name]
    if not model or any((model / name).exists() for name in _NOT_PLAIN) or not all(map(Path.exists, named)):
        return None
    if arguments["padding"] not in (None, "data"):
        return None
    files = _states([model, *named, Path(textattack_probe.__file__).parent])
    return hashlib.sha256(repr((sorted(arguments.items()), files)).encode()).hexdigest()


def is_finished(folder: Path, digest: str | None) -> bool:
    mark = folder / _MARK
    return digest is not None and mark.is_file() and mark.read_bytes() == _mark(folder, digest)


def mark_finished(folder: Path, digest: str) -> None:
    (folder / _MARK).write_bytes(_mark(folder, digest))


def _mark(folder: Path, digest: str) -> bytes:
    """It holds only while the run's own files stay as they were too."""
    return hashlib.sha256(repr((digest, _states([folder]))).encode()).hexdigest().encode()


def _checkpoint(name: str) -> Path | None:
    """For a hub name, the cached folder of the commit that the name stands for now."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    if not _HUB_NAME.fullmatch(name) or Path(name).exists():
        return None
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with suppress(OSError, ValueError):  # Loading the model will say what is wrong.
        if isinstance(try_to_load_from_cache(name, "config.json"), str):
            return Path(hf_hub_download(name, "config.json")).parent
    return None


def _states(roots: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """The time of a file's last change of status cannot be set back, as that of its content can."""
    paths = (path for root in roots for path in (root, *sorted(root.rglob("*"))))
    files = (path for path in paths if path.is_file() and path.name not in (_MARK, ".lock") and path.suffix != ".pyc")
    states = ((path.absolute(), path.stat()) for path in files)
    return [(str(path), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in states]
