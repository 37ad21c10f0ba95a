"""Quicker ways to the same answers from a network."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from transformers import PreTrainedModel

from textattack_probe.utils.notices import notice

# Below this many weights, the detour costs more than it saves.
_LARGE = 256 * 256


@cache
def _onednn_pays() -> bool:
    """The quick call is private to PyTorch, so it must first give a known answer."""
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() != "AVX512":  # type: ignore[no-untyped-call]
        return False
    inputs, weight = torch.arange(6.0, device="cpu").reshape(2, 3), torch.arange(-6.0, 6.0, device="cpu").reshape(4, 3)
    with suppress(AttributeError, RuntimeError, TypeError):
        if torch.equal(_onednn_linear(inputs, weight, weight[:, 0].clone()), inputs @ weight.T + weight[:, 0]):
            return True
    notice(f"PyTorch {torch.__version__} has changed its oneDNN call, so models run on its slower default.")
    return False


def _onednn_linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class FastLinear(TorchFunctionMode):
    """Within it, float32 linear layers run on oneDNN if the processor has AVX-512.

    PyTorch's default, MKL, leaves that unused on AMD processors and is half as fast there.

    The precision stays the same and the model is not touched. `torch.backends.mkldnn.enabled = False` turns it off.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: object, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> object:
        if func is not torch.nn.functional.linear or kwargs or len(args) != 3 or not _suits(*args[:2]):
            return func(*args, **(kwargs or {}))
        inputs, weight, bias = args
        if torch.is_grad_enabled():  # The quicker call below has no backward pass.
            return func(inputs.contiguous().to_mkldnn(), weight, bias).to_dense()
        return _onednn_linear(inputs, weight, bias)


def _suits(inputs: torch.Tensor, weight: torch.Tensor) -> bool:
    return bool(
        torch.backends.mkldnn.enabled
        and type(weight) is torch.nn.Parameter
        and weight.is_cpu
        and inputs.dtype is weight.dtype is torch.float32
        and weight.numel() >= _LARGE
        and inputs.dim() > 1
        and inputs.numel()
        and not torch.is_autocast_enabled("cpu")
        and _onednn_pays()
    )


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Elsewhere PyTorch emulates it, slowly."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if not hasattr(torch.cpu, "_is_avx512_bf16_supported"):
        notice(f"PyTorch {torch.__version__} does not say whether the processor has bfloat16, so it is not used.")
        return False
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def use_linear_layers(model: PreTrainedModel) -> None:
    """Turn a GPT-2's `Conv1D` layers into the linear layers that they are, which `FastLinear` can speed up."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer).__name__ == "Conv1D":
                linear = torch.nn.Linear(layer.nx, layer.nf, device="meta")
                linear.weight, linear.bias = torch.nn.Parameter(layer.weight.T.contiguous()), layer.bias
                setattr(parent, name, linear)


def trim_relative_positions(model: PreTrainedModel) -> None:
    """Make a DeBERTa compute only the relative positions that its input can reach. Its answers stay the same.

    Each layer otherwise projects all 512 and copies them for every text, which is most of the work on short texts.
    """
    for layer in model.modules():
        if type(layer).__name__ == "DisentangledSelfAttention" and hasattr(layer, "pos_ebd_size"):
            layer.register_forward_pre_hook(partial(_reachable_only, layer.pos_ebd_size), with_kwargs=True)


def _reachable_only(
    middle: int, layer: Any, args: tuple[torch.Tensor, ...], options: dict[str, torch.Tensor]
) -> tuple[tuple[torch.Tensor, ...], dict[str, torch.Tensor]]:
    length = args[0].shape[1]  # Beyond half the table, distances share rows on a logarithmic scale.
    reach = layer.pos_ebd_size = length if length <= middle // 2 else middle
    return args, options | {"rel_embeddings": options["rel_embeddings"][middle - reach : middle + reach]}
