"""A run's state in one safetensors file, replaced atomically."""

import json
import logging
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from wildtext.common.fingerprint import digest_of, fingerprint
from wildtext.common.storage import replacing_file
from wildtext.common.training.optimizer import Optimizer
from wildtext.common.training.schedule import Schedule

FILE_NAME = "checkpoint.safetensors"

log = logging.getLogger(__name__)


@dataclass
class History:
    """Steps taken, seconds spent on them over all attempts, and each curve's points by step."""

    steps: int = 0
    seconds: float = 0.0
    losses: list[tuple[int, float]] = field(default_factory=list)
    validation: list[tuple[int, dict[str, float]]] = field(default_factory=list)


class Checkpoints(NamedTuple):
    """Where a run keeps its state, if anywhere.

    `identity` must change with the data and with any setting outside the schedule. A checkpoint
    from another identity, schedule, starting point or code is never resumed.
    """

    folder: Path | None = None
    identity: object = ""


class CheckpointFile:
    def __init__(
        self, folder: Path, identity: object, schedule: Schedule, start: nn.Module
    ) -> None:
        self._path = folder / FILE_NAME
        settings = schedule.model_dump(exclude={"checkpoint_seconds"})
        tensors = (tensor.cpu().reshape(-1) for tensor in start.state_dict().values())
        weights = [digest_of(tensor.view(torch.uint8).numpy()) for tensor in tensors]
        # Fingerprint every submodule's class, since the loss's file may not import the encoder's.
        parts = {type(part) for part in start.modules()}
        code = partial(type(start), *sorted(parts, key=str))
        self._fingerprint = fingerprint(code, identity, settings, weights)

    def save(self, module: nn.Module, optimizer: Optimizer, history: History) -> None:
        # Copies, because safetensors refuses tied weights.
        tensors = {
            f"{owner}/{name}": tensor.to("cpu", copy=True).contiguous()
            for owner, state in [("model", module.state_dict()), ("adam", optimizer.tensors())]
            for name, tensor in state.items()
        }
        metadata = {"fingerprint": self._fingerprint, "history": json.dumps(asdict(history))}
        with replacing_file(self._path) as draft:
            save_file(tensors, draft, metadata)

    def resume(self, module: nn.Module, optimizer: Optimizer) -> History:
        """Load this run's checkpoint into `module` and `optimizer`, if it has one."""
        if not self._path.exists():
            return History()
        states: dict[str, dict[str, torch.Tensor]] = {"model": {}, "adam": {}}
        try:
            with safe_open(self._path, "pt") as stored:
                metadata = stored.metadata() or {}
                if metadata.get("fingerprint") != self._fingerprint:
                    log.warning(
                        "%s is from other data, settings or code; starting afresh", self._path
                    )
                    return History()
                for key in stored.keys():  # noqa: SIM118 (not a dict)
                    owner, name = key.split("/", 1)
                    states[owner][name] = stored.get_tensor(key).clone()
        except SafetensorError:
            log.warning("%s is damaged; starting afresh", self._path)
            return History()
        module.load_state_dict(states["model"])
        optimizer.restore(states["adam"])
        history = History(**json.loads(metadata["history"]))
        history.losses = [(step, loss) for step, loss in history.losses]
        history.validation = [(step, scores) for step, scores in history.validation]
        log.info("Resuming after step %d from %s", history.steps, self._path)
        return history

    def remove(self) -> None:
        """Delete the checkpoint, and the drafts that killed saves left."""
        for path in self._path.parent.glob(f"*{FILE_NAME}"):
            path.unlink()
