"""The recipes and goal functions that tasks bring. The public folders and the stock command get them from here."""

from importlib import import_module
from typing import Literal

from textattack_probe.tasks import MODEL_TASKS

Kind = Literal["recipes", "goal_functions"]


def class_names(kind: Kind) -> dict[str, str]:
    """Return the classes' names, by the names that the stock command knows them by."""
    return {name: own for task in MODEL_TASKS.values() for name, own in getattr(task, kind).items()}


def component(kind: Kind, class_name: str) -> type:
    """Import one. It is the `__getattr__` of a public folder, which lies below the tasks' attacks."""
    for task in MODEL_TASKS.values():
        if class_name in getattr(task, kind).values():
            found: type = getattr(import_module(f"{task.package}.attacks"), class_name)
            return found
    raise AttributeError(f"There is no {class_name!r} among the {kind.replace('_', ' ')}.")
