"""Transformers' warnings and errors, as a user should see them."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import transformers
from transformers import PreTrainedModel

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils.timeouts import uninterrupted

# The heads of these tasks have weights of the same names, so Transformers loads one in place of another in silence.
_TASK = re.compile(r"(?<=For)((Sequence|Token|Entity\w*|Image|Audio\w*|Video)Classification|MultipleChoice)$")
_ENTITY_TAG = re.compile(r"[BIESLU][-_].+")


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hold back the warnings about things that we check or work around ourselves."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


@contextmanager
def _without_bars() -> Iterator[None]:
    """Version 5 draws a bar for each model that it loads. The bars of downloads are the hub's, and stay."""
    set_hook = getattr(transformers.logging, "set_tqdm_hook", lambda hook: None)
    earlier = set_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        set_hook(earlier)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a failure to load `name` into one plain message."""
    try:
        with uninterrupted(), quiet_transformers(), _without_bars(), warnings.catch_warnings():
            # DeBERTa's module draws this from PyTorch 2.14, and a user can do nothing about it.
            warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
            yield
    except ProbeError:
        raise
    except Exception as error:  # A missing, gated or damaged checkpoint raises one of a dozen unrelated types.
        looked = "" if Path(name).is_dir() else " It is not a folder here, so it was looked for on the hub."
        raise ProbeError(
            f"Cannot load the model {name!r}: {first_line(error)}{looked} "
            "Give a Hugging Face hub name or a folder written by save_pretrained."
        ) from error


def check_saved_task(model: PreTrainedModel, wanted: str | None = None) -> None:
    """Refuse a model whose head was trained for another task, such as a name tagger loaded as a classifier."""
    runs_as = _task_in(type(model).__name__)
    runs_as = runs_as and (wanted or runs_as)
    # PEFT trains a head of its own, and leaves the base model's config as it was.
    if not runs_as or getattr(model, "peft_config", None):
        return
    if (saved_for := _saved_task(model.config)) and saved_for != runs_as:
        raise ProbeError(
            f"{model.config.name_or_path!r} was trained for {_in_words(saved_for)}, so its answers as a model for "
            f"{_in_words(runs_as)} would mean nothing. Give a checkpoint that was fine-tuned for that. If you have "
            "just fine-tuned this one, call its save_pretrained first."
        )


def _task_in(class_name: str) -> str | None:
    return found[0] if (found := _TASK.search(class_name)) else None


def _saved_task(config: transformers.PretrainedConfig) -> str | None:
    for name in config.architectures or ():
        if task := _task_in(name):
            return task
    # A class of its maker's own may have any name, but a tagger's labels give it away.
    labels = set(map(str, (config.id2label or {}).values()))
    is_tagger = {"O"} < labels and all(map(_ENTITY_TAG.fullmatch, labels - {"O"}))
    return "TokenClassification" if is_tagger else None


def _in_words(task: str) -> str:
    return " ".join(re.findall("[A-Z][a-z]+", task)).lower()


def untrained_head(model: PreTrainedModel, kind: str) -> ProbeError:
    saved_as = f" (it was saved as {model.config.architectures[0]})" if model.config.architectures else ""
    prompted = (
        ", or for a model that writes text, a --prompt" if re.search("CausalLM|LMHead|Generation", saved_as) else ""
    )
    return ProbeError(
        f"{model.name_or_path!r} is not a trained {kind}{saved_as}: its head is untrained, so its answers would be "
        f"random. Give a checkpoint that was fine-tuned as a {kind}{prompted}."
    )
