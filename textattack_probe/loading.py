"""Turns a name or an object into a victim. A new kind of victim is one entry in `KINDS`."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textattack_probe.defenses import folders
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import decided, without_decision
from textattack_probe.errors import ProbeError
from textattack_probe.models import runtime
from textattack_probe.models.adapters import is_adapter, load_adapter
from textattack_probe.models.checkpoints import load_complete, load_config
from textattack_probe.models.functions import import_named, is_function_name
from textattack_probe.options import EndpointOptions, LoadOptions
from textattack_probe.runs.workspace import UNFINISHED
from textattack_probe.task_victims import victims_of
from textattack_probe.tasks import MODEL_TASKS, TASKS
from textattack_probe.tasks.names import CLASSIFICATION
from textattack_probe.utils.counting import listed
from textattack_probe.utils.declarations import Options, declarations, flag_of, takes_keywords_of
from textattack_probe.utils.names import OPENAI, is_name, is_remote_name, is_url
from textattack_probe.utils.notices import notice
from textattack_probe.victims import opening
from textattack_probe.victims.adapt import is_network, is_pair
from textattack_probe.victims.base import Victim
from textattack_probe.victims.capabilities import CallsFunction
from textattack_probe.victims.local.estimators import FILE_ENDINGS, load_estimator
from textattack_probe.victims.local.heads import about_its_class
from textattack_probe.victims.prompted.victims import PromptedClassifier, PromptedReader
from textattack_probe.victims.remote.victims import Remote


@dataclass(frozen=True, slots=True)
class Kind:
    """One way to give a model. `open` returns a victim, or an object that a later kind or the task takes."""

    name: str
    open: Callable[[Any, LoadOptions], object]
    takes_name: Callable[[str], bool]
    takes_object: Callable[[object], bool] = lambda _: False
    options: tuple[str, ...] = ()  # The endpoint options that it uses.
    needs_prompt: bool = False

    def matches(self, model: object, options: LoadOptions) -> bool:
        if self.needs_prompt and options.prompt is None:
            return False
        return self.takes_name(model) if isinstance(model, str) else self.takes_object(model)


@takes_keywords_of(LoadOptions)
def load_victim(options: LoadOptions) -> Victim:
    """Open a model to attack. docs/models.md has the kinds.

    An object may be a function, anything with `predict_proba`, a Transformers pipeline, or a Hugging Face model and its
    tokenizer as a pair. Under a `threshold`, the scores are rescaled so that it lies at 0.5.

    Example:
        victim = load_victim("my-model", threshold={"negative": 0.3})
        print(victim.labels, victim(["A warm, funny film."]))
    """
    options = replace(options, task=options.named_task)
    name = os.fspath(options.name_or_folder) if is_name(options.name_or_folder) else None
    if name and not is_remote_name(name) and folders.is_defended(name):
        name = str(Path(name).expanduser().resolve())
    with runtime.using(options.trust_code, options.device):
        own = victims_of(options.task).open_own(options) if options.task else None
        model = own or _open(options.name_or_folder if name is None else name, options)
        victim = own or _as_victim(model, options)
    if name:
        victim.origin = name
    if name and is_pair(model) and not is_function_name(name):
        victim.notices = about_its_class(model[0])
        for text in victim.notices:
            notice(text)
    return decided(victim, options.threshold)


def _open(model: object, options: LoadOptions) -> object:
    """Pass the model through each kind that takes it, and refuse an option that none of those has used."""
    used = {"score"}
    for kind in KINDS:
        if kind.matches(model, options):
            model = kind.open(model, options)
            used.update(kind.options)
    if unused := [name for name in options.given(EndpointOptions) if name not in used]:
        kinds = " or ".join(kind.name for kind in KINDS if unused[0] in kind.options)
        raise ProbeError(f"{flag_of(unused[0])} is not an option for this model. It is for {kinds}.")
    return model


def _as_victim(model: object, options: LoadOptions) -> Victim:
    known = model.model_task if isinstance(model, Victim) else None
    task = options.task or known or next((name for name in MODEL_TASKS if victims_of(name).recognises(model)), None)
    if task is None and isinstance(model, Victim):
        return model
    check_options_fit(options, task or CLASSIFICATION)
    return victims_of(task or CLASSIFICATION).as_victim(model, options)


def check_options_fit(options: Options, task: str) -> None:
    """Refuse an option that only other tasks take."""
    for name, value in options.given().items():
        owners = [f"{one.model_noun}s" for one in MODEL_TASKS.values() if name in one.options]
        if owners and name not in TASKS[task].options:
            flag = declarations(type(options))[name].option.off if value is False else flag_of(name)
            raise ProbeError(f"{flag} is for {listed(owners)}, and this is a {TASKS[task].model_noun}.")


def _open_defended(name: str, options: LoadOptions) -> Victim:
    return folders.load_defended(Path(name), load_victim, options)


def _open_prompted(model: object, options: LoadOptions) -> Victim:
    return opening.open_prompted(_checkpoint(model) if isinstance(model, str) else model, options)


def _open_checkpoint(name: str, _: LoadOptions) -> object:
    try:
        return _load_checkpoint(name)
    except ProbeError as error:
        if task := next((task for task in MODEL_TASKS if victims_of(task).could_open(name)), None):
            raise ProbeError(f"{error} To check it as a {TASKS[task].model_noun}, give --task {task}.") from error
        raise


def _load_checkpoint(name: str) -> object:
    name = _checkpoint(name)
    if is_adapter(name):
        return load_adapter(name)
    saved_as = " ".join(load_config(name).architectures or ())
    with_head = (one for one in map(victims_of, MODEL_TASKS) if one.head and one.head in saved_as)
    victims = next(with_head, victims_of(CLASSIFICATION))
    return load_complete(f"AutoModel{victims.head}", name, victims.head_noun)


def _checkpoint(given: str) -> str:
    """Return a checkpoint's hub name or folder, and refuse what can be neither."""
    name = os.path.expanduser(given)  # noqa: PTH111 (keeps a hub name)
    folder = Path(name)
    has_config = (folder / "config.json").exists()
    if folder.is_file():
        raise ProbeError(
            f"{name} is a file, and a model is a hub name, a folder, file.py:function or a file that ends in "
            f"{', '.join(FILE_ENDINGS)}. In a command, the model comes before the data."
        )
    if name.startswith((".", "/")) and not folder.is_dir():
        raise ProbeError(f"There is no model folder {name}.")
    if (folder / UNFINISHED).is_dir() and not has_config:
        raise ProbeError(f"The training in {name} is unfinished. Run its command again to go on.")
    if (folder / "modules.json").exists():
        saved_as = load_config(name).architectures if has_config else None
        if not any("Classification" in one for one in saved_as or ()):
            raise ProbeError(
                f"{name} is a sentence-transformers model, such as SetFit's body, and its classifier head is "
                "elsewhere. Load it with its own library, and give the object with predict_proba, or file.py:name."
            )
    return name


def is_estimator_file(name: str) -> bool:
    return name.lower().endswith(FILE_ENDINGS) and not Path(name).expanduser().is_dir()


# The order matters: any name that no earlier kind has taken is a checkpoint's.
KINDS = (
    Kind("a URL", opening.open_endpoint, is_url, options=opening.URL_OPTIONS),
    Kind("openai:NAME", opening.open_chat, lambda name: name.startswith(OPENAI), options=opening.CHAT_OPTIONS),
    Kind("a defended folder", _open_defended, folders.is_defended),
    Kind("file.py:name", lambda name, _: import_named(name), is_function_name),
    Kind("an estimator's file", lambda name, _: load_estimator(Path(name).expanduser()), is_estimator_file),
    Kind("a local model with a --prompt", _open_prompted, bool, is_pair, opening.PROMPT_OPTIONS, needs_prompt=True),
    Kind("a checkpoint", _open_checkpoint, lambda _: True),
)


def is_served_or_prompted(victim: Victim) -> bool:
    return isinstance(layers_of(victim)[0], Remote | PromptedClassifier | PromptedReader)


def name_of(victim: Victim) -> str:
    """Return what to call a model that was not given by name."""
    victim = without_decision(victim)
    core, layers = layers_of(victim)
    if victim.origin or layers:
        return victim.origin or f"{type(victim).__name__} around {name_of(core)}"
    if is_network(core.model):
        return str(core.model.name_or_path or type(core.model).__name__)
    called = core.function if isinstance(core, CallsFunction) else core
    return str(called.__name__ if inspect.isroutine(called) else type(called).__name__)
