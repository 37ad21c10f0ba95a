"""Lets a causal language model go on from tokens that it has already read."""

import inspect

from transformers import Cache, DynamicCache, PreTrainedModel
from transformers.utils import ModelOutput

from textattack_probe.models.adapters import network_of

_ATTENTION_LAYERS = {"DynamicLayer", "DynamicSlidingWindowLayer"}


def cache_keyword(model: PreTrainedModel) -> str:
    """What the model calls its cache, which Transformers 5 has renamed."""
    return "cache" if "cache" in inspect.signature(network_of(model).forward).parameters else "past_key_values"


def attention_cache(model: PreTrainedModel, output: ModelOutput) -> Cache | None:
    """The output's cache, if several tokens can follow it at once. A recurrent layer would start afresh, in silence."""
    cache = output.get(cache_keyword(model))
    is_plain = type(cache) is DynamicCache and {type(layer).__name__ for layer in cache.layers} <= _ATTENTION_LAYERS
    return cache if is_plain else None
