"""Tells a trained head from the random one that Transformers adds to a checkpoint of another kind."""

import torch
import transformers
from textattack.shared import logger
from transformers import PreTrainedModel

from textattack_probe.errors import ProbeError
from textattack_probe.models import version_5
from textattack_probe.models.adapters import network_of
from textattack_probe.models.pretrained import check_saved_task, untrained_head


def saved_as(model: PreTrainedModel, suffix: str) -> bool:
    """Whether the checkpoint that a model came from had this kind of head."""
    return any(name.endswith(suffix) for name in model.config.architectures or ())


def is_misloaded_reader(model: PreTrainedModel) -> bool:
    """`--model-from-huggingface` loads a reader's checkpoint as a classifier with a random head."""
    as_classifier = type(model).__name__.endswith("ForSequenceClassification")
    return as_classifier and saved_as(model, "ForQuestionAnswering") and _looks_fresh(model)


def about_its_class(model: PreTrainedModel) -> list[str]:
    """A checkpoint does not hold the code of the class that saved it."""
    own = [name for name in model.config.architectures or () if not hasattr(transformers, name)]
    if not own or type(network_of(model)).__name__ in own:
        return []
    return [
        f"The model was saved as {own[0]}, and runs here as {type(model).__name__}. If its own class computes anything "
        "else, these figures are about another model: give the pair (model, tokenizer) or a function."
    ]


def check_classifier_head(model: PreTrainedModel) -> None:
    """Refuse a model that is no classifier, or whose head did not come with its checkpoint."""
    model = network_of(model)
    name = model.name_or_path or type(model).__name__
    if type(model).__name__.endswith("ForQuestionAnswering") or is_misloaded_reader(model):
        raise ProbeError(
            f"{name!r} is a question-answering model, and this attack needs a classifier. "
            "Use a question-answering recipe such as add-sent."
        )
    check_saved_task(model, "SequenceClassification")
    if type(model).__module__.startswith("transformers.") and "ForSequenceClassification" not in type(model).__name__:
        raise ProbeError(
            f"{name!r} is a {type(model).__name__}, and this attack needs a sequence classifier. "
            "Load it with AutoModelForSequenceClassification, or wrap it in a function that returns class scores."
        )
    _check_config_was_read(model)
    check_trained(model, "Classification", "sequence classifier")


def check_reader_head(model: PreTrainedModel) -> None:
    """Refuse a model that predicts no spans, or whose head did not come with its checkpoint."""
    model = network_of(model)
    if type(model).__module__.startswith("transformers.") and "ForQuestionAnswering" not in type(model).__name__:
        kind = (model.config.architectures or [type(model).__name__])[0]
        raise ProbeError(
            f"{model.name_or_path!r} is a {kind}, and this attack needs a question-answering model. For a classifier, "
            "use a recipe such as probe-char. Wrap a generative model in textattack_probe.victims.CallableReader."
        )
    _check_config_was_read(model)
    check_trained(model, "ForQuestionAnswering", "question-answering model")


def _check_config_was_read(model: PreTrainedModel) -> None:
    is_unread = not version_5.IS_INSTALLED and "rope_parameters" in vars(model.config)
    if is_unread and type(model).__module__.startswith("transformers."):
        raise ProbeError(
            f"{model.name_or_path!r} was saved by Transformers 5, and version 4 has loaded it without its "
            "rope_parameters, as another model. Give its name to load_victim, or its folder to --model-from-file."
        )


def check_trained(model: PreTrainedModel, suffix: str, kind: str) -> None:
    if not _looks_fresh(model):
        return
    if model.name_or_path and not saved_as(model, suffix):
        raise untrained_head(model, kind)
    logger.warning("The model's head looks as it would before any training, so its results may mean nothing.")


def head_of(model: PreTrainedModel) -> torch.nn.Linear | None:
    """The linear layer that gives the logits, or None."""
    inside = set(model.base_model.modules()) if model.base_model is not model else set()
    layers = [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear) and layer not in inside]
    return layers[-1] if layers else None


def _looks_fresh(model: PreTrainedModel) -> bool:
    """Transformers starts a head with zero biases and normal weights of a known spread. Training moves the biases."""
    head, config = head_of(model), model.config
    # PEFT keeps an untrained head beside the trained one.
    if head is None or head.weight.is_meta or getattr(model, "peft_config", None):
        return False
    is_saved = saved_as(model, "Classification")
    spread = getattr(config, "initializer_range", 0.02)
    has_first_spread = abs(float(head.weight.detach().std()) / spread - 1) < 0.25
    if head.bias is None:
        return has_first_spread and not is_saved
    if is_saved and head.out_features == 1 and not has_first_spread:  # A ranking loss leaves the bias at zero.
        return False
    return not head.bias.any()
