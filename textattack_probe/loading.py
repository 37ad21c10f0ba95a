"""From a name or an object to a victim."""

import copy
import inspect
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from textattack_probe.defenses import folders
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import decided, without_decision
from textattack_probe.defenses.rerank import RerankDefense
from textattack_probe.errors import ProbeError
from textattack_probe.model_options import ModelOptions, checked_options, is_remote_name, is_url
from textattack_probe.models import runtime
from textattack_probe.models.adapters import is_adapter, load_adapter
from textattack_probe.models.checkpoints import load_complete, load_config
from textattack_probe.models.functions import import_named, is_function_name
from textattack_probe.task_names import CLASSIFICATION, QUESTION_ANSWERING
from textattack_probe.utils.notices import notice
from textattack_probe.validation import check_choice, check_count
from textattack_probe.victims.adapt import answers_questions, as_classifier, as_reader, is_network, is_pair, load_reader
from textattack_probe.victims.base import Victim
from textattack_probe.victims.capabilities import CallsFunction
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.estimators import FILE_ENDINGS, load_estimator
from textattack_probe.victims.heads import about_its_class
from textattack_probe.victims.opening import Use, check_only, open_chat, open_endpoint, open_prompted
from textattack_probe.victims.prompted import PromptedClassifier, PromptedReader
from textattack_probe.victims.reader import Reader
from textattack_probe.victims.remote.victims import Remote


def load_victim(
    name_or_folder: Any,
    *,
    task: str | None = None,
    labels: Sequence[str] | None = None,
    multi_label: bool | None = None,
    threshold: Any = None,
    no_answer: bool | None = None,
    trust_code: bool = False,
    device: str | None = None,
    concurrency: int | None = None,
    **options: Unpack[ModelOptions],
) -> Victim:
    """A model to attack. docs/models.md has the kinds.

    Args:
        name_or_folder: A hub name, a folder (also an adapter's, or one from `defend`), a skops or joblib file,
            `module:name` or `file.py:name`, a URL, or `openai:NAME`. Or the thing itself: a function, an object with
            `predict_proba`, a Transformers pipeline, or a Hugging Face model and its tokenizer as a pair.
        task: `classification` or `question-answering`. A checkpoint or a template tells its own, and a function is
            taken for a classifier.
        labels: A classifier's class names, in order, if it does not know them.
        multi_label: Whether each label has a sigmoid of its own, if the model does not tell.
        threshold: The probability from which a label is given: a number, or one for each label's name. The scores
            are rescaled so that it lies at 0.5.
        no_answer: Whether a reader may answer "no answer". By default that is guessed.
        trust_code: Run code that comes with the model.
        device: Such as `cpu`, `cuda:1` or `mps`. By default the best that there is.
        concurrency: The most requests that a server gets at once.
        options: For a server or a prompted model, such as `prompt`, `base_url` and `body`, and a reader's `score`.
            docs/endpoints.md has them all.

    Example:
        victim = load_victim("my-model", threshold={"negative": 0.3})
        print(victim.labels, victim(["A warm, funny film."]))
    """
    if task is not None:
        check_choice("task", task, (CLASSIFICATION, QUESTION_ANSWERING))
    check_count("concurrency", concurrency, optional=True)
    given, use = checked_options(options, "load_victim"), Use(task, labels, multi_label)
    score = given.pop("score", None)
    name = os.fspath(name_or_folder) if isinstance(name_or_folder, str | os.PathLike) else None
    if name and not is_remote_name(name) and folders.is_defended(name):
        name = str(Path(name).expanduser().resolve())
    with runtime.using(trust_code, device):
        model = _model(name_or_folder if name is None else name, use, given, concurrency)
        victim = _scored(_wrap(model, task, labels, multi_label, no_answer), score)
    if name:
        victim.origin = name
    if name and is_pair(model) and not is_function_name(name):
        victim.notices = about_its_class(model[0])
        for text in victim.notices:
            notice(text)
    return decided(victim, threshold)


def _model(given: Any, use: Use, options: dict[str, Any], concurrency: int | None) -> Any:
    if is_remote_name(given):
        return (open_endpoint if is_url(given) else open_chat)(given, use, options, concurrency)
    is_name = isinstance(given, str)
    is_checkpoint = is_name and not (is_function_name(given) or is_estimator_file(given) or folders.is_defended(given))
    if "prompt" in options and is_checkpoint:
        _check_is_checkpoint(name := os.path.expanduser(given))  # noqa: PTH111 (keeps a hub name)
        return open_prompted(name, use, options)
    if is_name and folders.is_defended(given):
        model = folders.load_defended(Path(given), load_victim, use.labels, use.multi_label)
    else:
        model = _open(given) if is_name else given
    if "prompt" in options and is_pair(model):
        return open_prompted(model, use, options)
    check_only(options, (), "this model, but for a URL, openai:NAME or a checkpoint with a --prompt")
    return model


def _scored(victim: Victim, score: str | None) -> Victim:
    if score is None:
        return victim
    if not isinstance(victim, Reader):
        raise ProbeError("--score is for question-answering models, and this is a classifier.")
    scored = copy.copy(victim)
    scored.score = score
    return scored


def _wrap(
    model: Any, task: str | None, labels: Sequence[str] | None, multi_label: bool | None, no_answer: bool | None
) -> Victim:
    if task == QUESTION_ANSWERING or (task is None and answers_questions(model)):
        if multi_label is not None:
            raise ProbeError("--multi-label and --single-label are for classifiers, and this model answers questions.")
        return model.told(no_answer) if isinstance(model, RerankDefense) else as_reader(model, no_answer)
    if no_answer is not None:
        raise ProbeError("--no-answer and --must-answer are for question-answering models, and this is a classifier.")
    if task is None and isinstance(model, Victim) and not isinstance(model, Classifier):
        return model
    return as_classifier(model, labels, multi_label)


def _open(name: str) -> Any:
    if is_function_name(name):
        return import_named(name)
    if is_estimator_file(name):
        return load_estimator(Path(name).expanduser())
    name = os.path.expanduser(name)  # noqa: PTH111 (keeps a hub name)
    _check_is_checkpoint(name)
    if is_adapter(name):
        return load_adapter(name)
    if any("ForQuestionAnswering" in architecture for architecture in load_config(name).architectures or ()):
        return load_reader(name)
    return load_complete("AutoModelForSequenceClassification", name, "sequence classifier")


def is_estimator_file(name: str) -> bool:
    return name.lower().endswith(FILE_ENDINGS) and not Path(name).expanduser().is_dir()


def _check_is_checkpoint(name: str) -> None:
    folder = Path(name)
    if folder.is_file():
        raise ProbeError(
            f"{name} is a file, and a model is a hub name, a folder, file.py:function or a file that ends in "
            f"{', '.join(FILE_ENDINGS)}. In a command, the model comes before the data."
        )
    if name.startswith((".", "/")) and not folder.is_dir():
        raise ProbeError(f"There is no model folder {name}.")
    if (folder / folders.UNFINISHED).is_dir() and not (folder / "config.json").exists():
        raise ProbeError(f"The training in {name} is unfinished. Run its command again to go on.")
    if (folder / "modules.json").exists() and not any("Classification" in one for one in _saved_as(name)):
        raise ProbeError(
            f"{name} is a sentence-transformers model, such as SetFit's body, and its classifier head is elsewhere. "
            "Load it with its own library, and give the object with predict_proba, or file.py:name."
        )


def _saved_as(name: str) -> list[str]:
    return (load_config(name).architectures or []) if Path(name, "config.json").exists() else []


def is_served_or_prompted(victim: Victim) -> bool:
    return isinstance(layers_of(victim)[0], Remote | PromptedClassifier | PromptedReader)


def name_of(victim: Victim) -> str:
    """What to call a model that was not given by name."""
    core, layers = layers_of(victim := without_decision(victim))
    if victim.origin or layers:
        return victim.origin or f"{type(victim).__name__} around {name_of(core)}"
    model: Any = core.model
    if is_network(model):
        return str(model.name_or_path or type(model).__name__)
    called = core.function if isinstance(core, CallsFunction) else core
    return str(called.__name__ if inspect.isroutine(called) else type(called).__name__)
