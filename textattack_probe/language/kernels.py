"""Faster matrix products on a CPU."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

# Below this many weights, the detour costs more than it saves.
_LARGE = 256 * 256
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")  # type: ignore[no-untyped-call]

_PAYS = _HAS_ONEDNN and torch.backends.cpu.get_cpu_capability() == "AVX512"


class FastLinear(TorchFunctionMode):
    """Within it, float32 linear layers run on oneDNN if the processor has AVX-512.

    PyTorch's default, MKL, leaves that unused on AMD processors and is half as fast there. Without it, MKL is faster.

    The precision stays the same and the model is not touched. `torch.backends.mkldnn.enabled = False` turns it off.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not torch.nn.functional.linear or kwargs or len(args) != 3 or not _suits(*args[:2]):
            return func(*args, **(kwargs or {}))
        inputs, weight, bias = args
        if torch.is_grad_enabled():  # The quicker call below has no backward pass.
            return func(inputs.contiguous().to_mkldnn(), weight, bias).to_dense()
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def _suits(inputs: torch.Tensor, weight: torch.Tensor) -> bool:
    return bool(
        _PAYS
        and torch.backends.mkldnn.enabled
        and type(weight) is torch.nn.Parameter
        and weight.is_cpu
        and inputs.dtype is weight.dtype is torch.float32
        and weight.numel() >= _LARGE
        and inputs.dim() > 1
        and inputs.numel()
        and not torch.is_autocast_enabled("cpu")
    )
