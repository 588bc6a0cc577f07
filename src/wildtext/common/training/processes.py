"""Sharing work between the processes that torchrun or `accelerate launch` starts."""

import os


def is_writer() -> bool:
    """Whether this is the one process that writes checkpoints, outputs and tracking."""
    return os.environ.get("RANK", "0") == "0"
