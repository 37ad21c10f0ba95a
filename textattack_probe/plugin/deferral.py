"""Makes `import textattack` quicker, and possible on Transformers 5, where flair cannot be imported.

TextAttack imports some large libraries that few of its components use. While it loads, it gets stand-ins for them,
which import the real library when a component first needs it.
"""

import gc
import sys
from abc import ABC
from contextlib import ExitStack
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from textattack_probe.errors import ProbeError, first_line

_LIBRARIES = ("flair", "bert_score", "datasets", "OpenHowNet", "jieba", "language_tool_python", "pinyin")


def _real(module: str, name: str) -> object:
    _withdraw()
    library = module.partition(".")[0]
    try:
        import_module(library)  # A failed import leaves some of the library's modules behind, so its top comes first.
    except Exception as error:  # A library that does not suit the installed Transformers may raise anything.
        advice = "Flair needs Transformers 4, so use an environment with that version." if library == "flair" else ""
        raise ProbeError(
            f"This TextAttack component needs {library}, which cannot be imported ({first_line(error)}). "
            f"Components that do not use it still work. {advice}".strip()
        ) from error
    return getattr(import_module(module), name)


class _Module(ModuleType):
    """Stands in for a module."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):  # Importing, pickling and inspecting ask for such names.
            raise AttributeError(name)
        return _real(self.__name__, name)


class _Class:
    """Stands in for a class that TextAttack imports by name."""

    def __init__(self, module: str, name: str) -> None:
        self._place = module, name

    def __call__(self, *args: object, **options: object) -> object:
        return _real(*self._place)(*args, **options)  # type: ignore[operator]

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(_real(*self._place), name)


class _Tokenizer(ABC):  # noqa: B024 (it only has to be exchangeable with flair's abstract class)
    """The base of TextAttack's tokenizer for flair, until flair is imported."""


def defer_libraries(undo: ExitStack) -> None:
    """Put stand-ins among the imported modules until `undo` closes. Only TextAttack keeps them."""
    modules = {name: _Module(name) for name in _LIBRARIES if name not in sys.modules}
    for name, module in modules.items():
        module.__spec__ = find_spec(name)  # Transformers reads it to learn whether a library is installed.
    if "flair" in modules:
        modules |= {name: _Module(name) for name in ("flair.data", "flair.models")}
        vars(modules["flair"]).update(data=modules["flair.data"], models=modules["flair.models"])
        vars(modules["flair.data"]).update(Tokenizer=_Tokenizer, Sentence=_Class("flair.data", "Sentence"))
        vars(modules["flair.models"]).update(SequenceTagger=_Class("flair.models", "SequenceTagger"))
    undo.callback(_withdraw)
    sys.modules.update(modules)


def _withdraw() -> None:
    for name in (*_LIBRARIES, "flair.data", "flair.models"):
        if isinstance(sys.modules.get(name), _Module):
            del sys.modules[name]


def connect_flair() -> None:
    """Once flair is imported, do what TextAttack would have done with it: subclass its tokenizer and set its device."""
    utils, flair = sys.modules["textattack.shared.utils"], sys.modules["flair"]
    if utils.TextAttackFlairTokenizer.__bases__ == (_Tokenizer,):
        utils.TextAttackFlairTokenizer.__bases__ = (flair.data.Tokenizer,)
        vars(flair)["device"] = utils.device


def pause_collector(undo: ExitStack) -> None:
    """The import makes a million objects that all stay, and Python would search them for garbage again and again."""
    if gc.isenabled():
        gc.disable()
        undo.callback(_resume_collector)


def _resume_collector() -> None:
    if not gc.get_freeze_count():
        # This pair moves every object to the oldest generation, which is seldom searched.
        gc.freeze()
        gc.unfreeze()
    gc.enable()
