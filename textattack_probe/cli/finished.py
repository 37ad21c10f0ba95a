"""Tells that a check's command has nothing left to do, without loading the model or the libraries that run it.

That is known only where files decide all the results: for a plain checkpoint, on data from a file.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import textattack_probe
from textattack_probe.models.functions import is_function_name
from textattack_probe.options import CheckOptions
from textattack_probe.utils.declarations import declarations
from textattack_probe.utils.digests import digest

_MARK = ".finished"
_HUB_NAME = re.compile(r"[\w.-]+(?:/[\w.-]+)?")
# A model with one of these has parts outside its folder.
_NOT_PLAIN = ("adapter_config.json", "defense.json")
_NOT_READ = ("model", "out")


def sources(options: CheckOptions) -> str | None:
    """Digest the options, the files that they name, and this package. Return None if that is not all there is."""
    runs_code = options.trust_code or any(is_function_name(str(threat)) for threat in options.threat_list)
    model = None if runs_code or options.prompt or options.writer else _checkpoint(str(options.model))
    paths = [name for name, one in declarations(CheckOptions).items() if one.option.is_path and name not in _NOT_READ]
    named = [Path(value).expanduser() for name, value in options.given().items() if name in paths]
    if not model or any((model / name).exists() for name in _NOT_PLAIN) or not all(map(Path.exists, named)):
        return None
    files = _states([model, *named, Path(textattack_probe.__file__).parent])
    return digest([repr(options), files])


def is_finished(folder: Path, command: str | None) -> bool:
    mark = folder / _MARK
    return command is not None and mark.is_file() and mark.read_bytes() == _mark(folder, command)


def mark_finished(folder: Path, command: str) -> None:
    (folder / _MARK).write_bytes(_mark(folder, command))


def _mark(folder: Path, command: str) -> bytes:
    """It holds only while the run's own files stay as they were too."""
    return digest([command, _states([folder])]).encode()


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
