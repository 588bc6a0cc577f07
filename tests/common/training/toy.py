"""A small training job, importable by tests and runnable as a script."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn

from wildtext.common.training.batches import length_bucketed_batches
from wildtext.common.training.checkpoints import Checkpoints
from wildtext.common.training.loop import train
from wildtext.common.training.processes import is_writer
from wildtext.common.training.schedule import Schedule

ROWS = 65  # the last batch of 16 has one row, so one of two processes has none
SCHEDULE = Schedule(epochs=6, batch_size=16, learning_rate=0.2, checkpoint_seconds=0)


class Remainders:
    """Each row's class is its number modulo 3."""

    def plan(self, batch_size, rng):
        return length_bucketed_batches(np.arange(ROWS), np.zeros(ROWS, int), batch_size, rng)

    def collate(self, rows, rng):
        return {"rows": torch.from_numpy(rows)}


class Toy(nn.Module):
    def __init__(self, dropout=0.0):
        super().__init__()
        torch.manual_seed(0)
        self.table = nn.Embedding(ROWS, 8, sparse=True)
        nn.init.normal_(self.table.weight, std=0.1)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(8, 3)
        self.register_buffer("epochs_seen", torch.tensor(0))

    def forward(self, batch):
        scores = self.head(self.dropout(self.table(batch["rows"])))
        return nn.functional.cross_entropy(scores, batch["rows"] % 3)


def main(folder, fatal_epoch):
    toy = Toy()

    def after_epoch(epoch):
        toy.epochs_seen += 1
        if is_writer():
            print(f"epoch {epoch}", flush=True)
            if epoch == fatal_epoch:
                os.kill(os.getpid(), signal.SIGKILL)

    train(toy, Remainders(), SCHEDULE, checkpoints=Checkpoints(folder), after_epoch=after_epoch)
    if is_writer():
        save_file(toy.state_dict(), folder / "weights.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
