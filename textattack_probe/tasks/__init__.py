"""The kinds of model that we test, one package each. CONTRIBUTING.md says what such a package holds.

Reports and `--help` use these too, so a package's `__init__` imports no PyTorch.
"""

from importlib import import_module

from textattack_probe.tasks.base import Task

_PACKAGES = ("classification", "question_answering", "retrieval", "tagging")

TASKS: dict[str, Task] = {
    task.name: task for package in _PACKAGES for task in import_module(f"{__name__}.{package}").TASKS
}
# The tasks that `--task` names, one for each package. The others begin as one of these.
MODEL_TASKS = {name: task for name, task in TASKS.items() if name == task.model_task}

__all__ = ["MODEL_TASKS", "TASKS", "Task"]
