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
def loading(name: str) -> Iterator[None]:
    """Turn a failure to load `name` into one plain message."""
    try:
        with uninterrupted(), quiet_transformers(), warnings.catch_warnings():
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


def untrained_head(model: PreTrainedModel, kind: str) -> ProbeError:
    saved_as = f" (it was saved as {model.config.architectures[0]})" if model.config.architectures else ""
    prompted = (
        ", or for a model that writes text, a --prompt" if re.search("CausalLM|LMHead|Generation", saved_as) else ""
    )
    return ProbeError(
        f"{model.name_or_path!r} is not a trained {kind}{saved_as}: its head is untrained, so its answers would be "
        f"random. Give a checkpoint that was fine-tuned as a {kind}{prompted}."
    )
