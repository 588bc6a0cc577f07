"""Where tensors live, and in what precision they are multiplied."""

import torch

from wildtext.common.training.batches import Batch

# cuDNN's attention plans anew for each length of batch, which costs far more than the batch does.
torch.backends.cuda.enable_cudnn_sdp(False)


def best_device() -> torch.device:
    """The GPU if there is one. An empty CUDA_VISIBLE_DEVICES hides it."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def to_device(batch: Batch, device: torch.device) -> Batch:
    return {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}


def mixed_precision(device: torch.device, precision: str = "auto") -> torch.autocast:
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    enabled = precision == "bf16" or (precision == "auto" and native)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)
