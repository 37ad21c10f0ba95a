"""An import hook around the loading of `textattack`, and of flair after it. It runs at every Python start-up."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.abc import Loader
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class _Loader:
    """Stands in for a package's loader during one import."""

    def __init__(self, loader: "Loader") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: "ModuleType") -> None:
        module.__loader__ = self._loader
        if module.__spec__:
            module.__spec__.loader = self._loader
        if module.__name__ == "flair":
            self._loader.exec_module(module)
            _attempt("deferral", "connect_flair")
        else:
            self._load_textattack(module)

    def _load_textattack(self, module: "ModuleType") -> None:
        from contextlib import ExitStack

        with ExitStack() as undo:
            _attempt("deferral", "pause_collector", undo)
            _attempt("deferral", "defer_libraries", undo)
            _attempt("nltk_data", "provide_stop_words")
            _attempt("nltk_data", "quiet_downloads", undo)
            self._loader.exec_module(module)
        if _finder.add_names:
            _attempt("tables", "add_names")


class _Finder:
    add_names = False

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name not in ("textattack", "flair") or (name == "flair" and "textattack.attack_args" not in sys.modules):
            return None
        # Only later finders: an earlier one has declined, or is a wrapper like this one that is asking us.
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
        for finder in later:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if spec.loader is not None:
                    spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


_finder = _Finder()


def _attempt(module: str, function: str, *args: object) -> None:
    """Run one step of ours. A fault in it must not break a program that only wants TextAttack."""
    try:
        getattr(__import__(f"textattack_probe.plugin.{module}", fromlist=[function]), function)(*args)
    except Exception as error:
        print(f"textattack-probe: {function} failed, going on without it: {error!r}", file=sys.stderr)


def prepare() -> None:
    """Let `import textattack` succeed on a machine with no NLTK data, and on Transformers 5."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)


def register() -> None:
    """Add our recipes and components to TextAttack's name tables, now or as soon as it is imported."""
    prepare()
    _finder.add_names = True
    if "textattack.attack_args" in sys.modules:
        from textattack_probe.plugin.tables import add_names

        add_names()
