"""From a name or an object to a victim."""

import copy
import inspect
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textattack_probe.defenses import folders
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import decided, without_decision
from textattack_probe.defenses.rerank.wrapper import RerankDefense
from textattack_probe.errors import ProbeError
from textattack_probe.models import runtime
from textattack_probe.models.adapters import is_adapter, load_adapter
from textattack_probe.models.checkpoints import load_complete, load_config
from textattack_probe.models.functions import import_named, is_function_name
from textattack_probe.options import EndpointOptions, LoadOptions
from textattack_probe.runs.workspace import UNFINISHED
from textattack_probe.tasks.names import QUESTION_ANSWERING
from textattack_probe.utils.declarations import takes_keywords_of
from textattack_probe.utils.names import is_name, is_remote_name, is_url
from textattack_probe.utils.notices import notice
from textattack_probe.victims.adapt import answers_questions, as_classifier, as_reader, is_network, is_pair, load_reader
from textattack_probe.victims.base import Victim
from textattack_probe.victims.capabilities import CallsFunction
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.local.estimators import FILE_ENDINGS, load_estimator
from textattack_probe.victims.local.heads import about_its_class
from textattack_probe.victims.opening import Use, check_only, open_chat, open_endpoint, open_prompted
from textattack_probe.victims.prompted.victims import PromptedClassifier, PromptedReader
from textattack_probe.victims.reader import Reader
from textattack_probe.victims.remote.victims import Remote


@takes_keywords_of(LoadOptions)
def load_victim(options: LoadOptions) -> Victim:
    """Open a model to attack. docs/models.md has the kinds.

    An object may be a function, anything with `predict_proba`, a Transformers pipeline, or a Hugging Face model and its
    tokenizer as a pair. Under a `threshold`, the scores are rescaled so that it lies at 0.5.

    Example:
        victim = load_victim("my-model", threshold={"negative": 0.3})
        print(victim.labels, victim(["A warm, funny film."]))
    """
    given, use = options.given(EndpointOptions), Use(options.task, options.label_list, options.multi_label)
    score = given.pop("score", None)
    name = os.fspath(options.name_or_folder) if is_name(options.name_or_folder) else None
    if name and not is_remote_name(name) and folders.is_defended(name):
        name = str(Path(name).expanduser().resolve())
    with runtime.using(options.trust_code, options.device):
        model = _model(options.name_or_folder if name is None else name, use, given, options.concurrency)
        victim = _scored(_wrap(model, use.task, use.labels, use.multi_label, options.no_answer), score)
    if name:
        victim.origin = name
    if name and is_pair(model) and not is_function_name(name):
        victim.notices = about_its_class(model[0])
        for text in victim.notices:
            notice(text)
    return decided(victim, options.threshold)


def _model(given: Any, use: Use, options: dict[str, Any], concurrency: int | None) -> Any:
    if is_remote_name(given):
        return (open_endpoint if is_url(given) else open_chat)(given, use, options, concurrency)
    is_text = isinstance(given, str)
    is_checkpoint = is_text and not (is_function_name(given) or is_estimator_file(given) or folders.is_defended(given))
    if "prompt" in options and is_checkpoint:
        _check_is_checkpoint(name := os.path.expanduser(given))  # noqa: PTH111 (keeps a hub name)
        return open_prompted(name, use, options)
    if is_text and folders.is_defended(given):
        model = folders.load_defended(Path(given), load_victim, use.labels, use.multi_label)
    else:
        model = _open(given) if is_text else given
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
    if (folder / UNFINISHED).is_dir() and not (folder / "config.json").exists():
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
