"""Lets `import textattack` do without NLTK's downloads. Without stop words, it raises `LookupError`."""

import atexit
import io
import os
import shutil
import tempfile
import tomllib
from contextlib import ExitStack
from functools import partial
from pathlib import Path

_LISTS = Path(__file__).parents[1] / "runtime" / "language"


def provide_stop_words() -> None:
    """Put our lists last on NLTK's search path, unless it has its own."""
    import nltk

    try:
        nltk.data.find("corpora/stopwords")
    except (LookupError, OSError):
        nltk.data.path.append(_private_copy())


def quiet_downloads(undo: ExitStack) -> None:
    """TextAttack's first import tries six downloads. A stock component that needs a missing one says how to get it."""
    import nltk

    undo.callback(setattr, nltk, "download", nltk.download)
    nltk.download = partial(nltk.download, print_error_to=io.StringIO())


def _private_copy() -> str:
    # NLTK refuses group-writable data, which is what an install under `umask 002` leaves in the package.
    root = tempfile.mkdtemp(prefix="textattack-probe-")
    owner = os.getpid()
    atexit.register(lambda: shutil.rmtree(root, ignore_errors=True) if os.getpid() == owner else None)
    folder = Path(root, "corpora", "stopwords")
    folder.parent.mkdir(mode=0o700)
    folder.mkdir(mode=0o700)
    for name, code in [("english", "en"), ("german", "de")]:
        words = tomllib.loads((_LISTS / f"{code}.toml").read_text(encoding="utf-8"))["stop_words"].split()
        (folder / name).write_text("\n".join(words), encoding="utf-8")
        (folder / name).chmod(0o600)
    return root
