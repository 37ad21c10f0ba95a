"""What identifies a network's weights."""

import hashlib

import torch


def weights_of(model: object) -> list[str]:
    """Return the name and the digest of each tensor, or nothing if the model is no PyTorch module."""
    parts = []
    for name, tensor in model.state_dict().items() if isinstance(model, torch.nn.Module) else ():
        if isinstance(tensor, torch.Tensor) and not (tensor.is_meta or tensor.is_quantized):
            data = tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy()
            parts += [name, hashlib.sha256(data.data).hexdigest()]
    return parts
