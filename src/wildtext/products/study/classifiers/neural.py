"""Joins a supervisor to the torch training loop, for any network that reads titles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from wildtext.common.recording import trial
from wildtext.common.training.batches import Batch, Rows, length_bucketed_batches, shortest_first
from wildtext.common.training.devices import to_device
from wildtext.common.training.loop import train
from wildtext.common.training.schedule import Schedule
from wildtext.products.arrays import Floats, Integers
from wildtext.products.study.classifiers.interface import Model, Supervisor

_INFERENCE_BATCH = 512


@dataclass(frozen=True)
class Tokens:
    """Titles as padded rows of numbers. Every array's second axis runs along the title."""

    arrays: Mapping[str, Integers]
    lengths: Integers

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[Rows]:
        return length_bucketed_batches(np.arange(len(self.lengths)), self.lengths, batch_size, rng)

    def collate(self, rows: Rows, rng: np.random.Generator | None = None) -> Batch:
        longest = self.lengths[rows].max()
        parts = {name: array[rows, :longest] for name, array in self.arrays.items()}
        parts |= {"lengths": self.lengths[rows], "rows": rows}
        return {name: torch.from_numpy(part).long() for name, part in parts.items()}


def train_networks(
    new_network: Callable[[], nn.Module],
    tokenize: Callable[[Sequence[str]], Tokens],
    titles: Sequence[str],
    supervisor: Supervisor,
    schedule: Schedule,
) -> Model:
    """Each network maps a batch to class scores."""
    torch.manual_seed(schedule.seed)
    networks = [new_network() for _ in range(supervisor.networks)]
    tokens = tokenize(titles)
    name = type(networks[0]).__name__
    with trial(name, {"rows": len(titles), "seed": schedule.seed}):
        train(
            _Supervised(networks, supervisor),
            tokens,
            schedule,
            description=name,
            after_epoch=lambda _: supervisor.after_epoch(lambda: _predict(networks[0], tokens)),
        )
    return lambda titles: _predict(networks[0], tokenize(titles))


class _Supervised(nn.Module):
    def __init__(self, networks: list[nn.Module], supervisor: Supervisor) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)
        self.supervisor = supervisor

    def forward(self, batch: Batch) -> torch.Tensor:
        scores = torch.stack([network(batch) for network in self.networks])
        log_probabilities = scores.float().log_softmax(dim=2)
        chosen = self.supervisor.batch_targets(
            batch["rows"].cpu().numpy(), log_probabilities.detach().cpu().numpy()
        )
        targets = torch.from_numpy(chosen).to(log_probabilities)
        losses = -(targets * log_probabilities).sum(dim=(1, 2))
        return (losses / targets.sum(dim=(1, 2)).clamp(min=1)).sum()


@torch.no_grad()
def _predict(network: nn.Module, tokens: Tokens) -> Floats:
    device = next(network.parameters()).device
    batches = shortest_first(tokens.lengths, _INFERENCE_BATCH)
    scores = torch.cat([network(to_device(tokens.collate(rows), device)) for rows in batches])
    return scores.softmax(dim=1).cpu().numpy()[np.argsort(np.concatenate(batches))]
