"""A TextAttack plugin that tests and hardens text classifiers, readers, retrievers and taggers.

Every Python start-up runs this file through the `.pth` hook, so it imports nothing heavy, not even `typing`.
"""

from textattack_probe.errors import ProbeError
from textattack_probe.plugin import prepare, register

__version__ = "0.6.0"
__all__ = ["ProbeError", "check", "defend", "load_dataset", "load_victim", "register"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from textattack_probe.api.check import check
    from textattack_probe.api.defend import defend
    from textattack_probe.datasets import load_dataset
    from textattack_probe.loading import load_victim

_FUNCTIONS = {"check": "api.check", "defend": "api.defend", "load_dataset": "datasets", "load_victim": "loading"}
_FOLDERS = {
    "attack_recipes",
    "constraints",
    "defenses",
    "goal_functions",
    "search_methods",
    "squad",
    "threats",
    "transformations",
    "victims",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name in _FUNCTIONS:
        return getattr(import_module(f"{__name__}.{_FUNCTIONS[name]}"), name)
    if name in _FOLDERS:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


prepare()
