"""From a name to a victim."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.folders import UNFINISHED, is_defended, load_defended
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.models.pretrained import load_complete, loading
from textattack_probe.task_names import CLASSIFICATION, QUESTION_ANSWERING
from textattack_probe.validation import check_choice
from textattack_probe.victims.adapt import as_classifier, as_reader, load_reader
from textattack_probe.victims.base import Victim
from textattack_probe.victims.capabilities import CallsFunction
from textattack_probe.victims.classifier import CallableClassifier
from textattack_probe.victims.extractive import ExtractiveReader
from textattack_probe.victims.transformer import TransformerClassifier

_FUNCTION = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")


def load_victim(
    name_or_folder: str | os.PathLike[str] | Callable[..., Any] | tuple[Any, Any],
    *,
    task: str | None = None,
    labels: Sequence[str] | None = None,
) -> Victim:
    """A model to attack, on the GPU if there is one.

    Args:
        name_or_folder: A hub name, a folder (also one from `defend`), `module:function`, `file.py:function`, the
            function itself, or a Hugging Face model and its tokenizer as a pair.
        task: `classification` or `question-answering`. A checkpoint tells its own, and a function is taken for a
            classifier.
        labels: A classifier's class names, in order, if it does not know them.
    """
    if task is not None:
        check_choice("task", task, (CLASSIFICATION, QUESTION_ANSWERING))
    if not isinstance(name_or_folder, str | os.PathLike):
        return _wrap(_from_memory(name_or_folder, labels), task, labels)
    name = os.fspath(name_or_folder)
    if is_function_name(name):
        model = import_function(name)
    elif is_defended(name):
        model = load_defended(Path(name).expanduser(), load_victim, labels)
    else:
        model = _load_checkpoint(os.path.expanduser(name), labels)  # noqa: PTH111 (keeps a hub name)
    victim = _wrap(model, task, labels)
    victim.origin = str(Path(name).expanduser().resolve()) if is_defended(name) else name
    return victim


def _from_memory(model: Any, labels: Sequence[str] | None) -> Any:
    if isinstance(model, transformers.PreTrainedModel):
        raise ProbeError(f"A {type(model).__name__} cannot read text by itself. Give the pair (model, tokenizer).")
    if not (isinstance(model, tuple) and len(model) == 2 and isinstance(model[0], transformers.PreTrainedModel)):
        return model
    if "ForQuestionAnswering" in type(model[0]).__name__:
        return ExtractiveReader(*model)
    return TransformerClassifier(*model, labels=labels)


def name_of(victim: Victim) -> str:
    """What to call a model that was not given by name."""
    core, layers = layers_of(victim)
    if victim.origin or layers:
        return victim.origin or f"{type(victim).__name__} around {name_of(core)}"
    if isinstance(core.model, transformers.PreTrainedModel):
        return str(core.model.name_or_path or type(core.model).__name__)
    called = core.function if isinstance(core, CallsFunction) else core
    return str(called.__name__ if inspect.isroutine(called) else type(called).__name__)


def _load_checkpoint(name: str, labels: Sequence[str] | None) -> Victim:
    if Path(name).is_file():
        raise ProbeError(
            f"{name} is a file, and a model is a hub name, a folder or file.py:function. In a command, the model comes "
            "before the data."
        )
    if name.startswith((".", "/")) and not Path(name).is_dir():
        raise ProbeError(f"There is no model folder {name}.")
    if (Path(name) / UNFINISHED).is_dir() and not (Path(name) / "config.json").exists():
        raise ProbeError(f"The training in {name} is unfinished. Run its command again to go on.")
    with loading(name):
        architectures = transformers.AutoConfig.from_pretrained(name).architectures or []
    if any("ForQuestionAnswering" in architecture for architecture in architectures):
        return load_reader(name)
    model, tokenizer = load_complete("AutoModelForSequenceClassification", name, "sequence classifier")
    return TransformerClassifier(model, tokenizer, labels=labels)


def _wrap(model: Any, task: str | None, labels: Sequence[str] | None) -> Victim:
    if task is None and isinstance(model, Victim):
        return model
    if task == QUESTION_ANSWERING:
        return as_reader(model)
    if labels is None or isinstance(model, Victim):
        return as_classifier(model)
    if type(model) is HuggingFaceModelWrapper:
        return TransformerClassifier(model.model, model.tokenizer, labels=labels)
    return CallableClassifier(model, labels=labels)


def is_function_name(name: str) -> bool:
    return bool(_FUNCTION.fullmatch(name)) and not Path(name).is_dir()


def absolute_name(function: str) -> str:
    """A name that finds the same function from any folder, if it names a file."""
    where, _, attribute = function.rpartition(":")
    return f"{Path(where).expanduser().resolve()}:{attribute}" if where.endswith(".py") else function


def import_function(name: str) -> Any:
    """What `module:function` or `file.py:function` names. Modules in the current folder are found too."""
    where, _, attribute = name.rpartition(":")
    file = Path(where).expanduser() if where.endswith(".py") else None
    if file and not file.is_file():
        raise ProbeError(f"There is no file {where}.")
    if (folder := str((file.parent if file else Path()).resolve())) not in sys.path:
        sys.path.append(folder)
    try:
        found = _run_file(file) if file else importlib.import_module(where)
        for part in attribute.split("."):
            found = getattr(found, part)
    except Exception as error:  # The user's module may raise anything.
        raise ProbeError(f"Cannot import {name}: {type(error).__name__}: {first_line(error)}") from error
    if not callable(found):
        raise ProbeError(f"{name} is a {type(found).__name__}, not a function.")
    return found


def _run_file(file: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"textattack_probe_model_{file.stem}", file)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
