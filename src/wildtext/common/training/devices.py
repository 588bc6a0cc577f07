"""Where tensors live, and in what precision they are multiplied."""

import torch

from wildtext.common.training.batches import Batch

# cuDNN's attention plans anew for each length of batch, which costs far more than the batch does.
torch.backends.cuda.enable_cudnn_sdp(False)

_CPU_TOKENS = 4096
# Larger passes would span more lengths, and so hold more padding.
_MOST_GPU_TOKENS = 16_384
# BERT-base's activations, with room for its weights and Adam's moments.
_BYTES_A_TOKEN = 1_400_000


def best_device() -> torch.device:
    """The GPU if there is one. An empty CUDA_VISIBLE_DEVICES hides it."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def to_device(batch: Batch, device: torch.device) -> Batch:
    if device.type == "cuda":
        # Only from pinned memory does a copy not wait for the work before it.
        batch = {name: tensor.pin_memory() for name, tensor in batch.items()}
    return {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}


def tokens_at_once(device: torch.device) -> int:
    """Enough tokens to keep the device busy, and no more than BERT-base can train on there."""
    if device.type != "cuda":
        return _CPU_TOKENS
    memory = torch.cuda.get_device_properties(device).total_memory
    return min(_MOST_GPU_TOKENS, memory // _BYTES_A_TOKEN)


def mixed_precision(device: torch.device, precision: str = "auto") -> torch.autocast:
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    enabled = precision == "bf16" or (precision == "auto" and native)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)
