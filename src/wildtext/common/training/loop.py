"""The one training loop: any device, any number of processes, resumable."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from numpy.typing import NDArray
from torch import nn

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.common.recording import record
from wildtext.common.training.batches import Batches, Rows, fill_by_length
from wildtext.common.training.checkpoints import CheckpointFile, Checkpoints, History
from wildtext.common.training.devices import mixed_precision, to_device, tokens_at_once
from wildtext.common.training.optimizer import Optimizer, sparse_tables
from wildtext.common.training.schedule import Schedule

CURVE_POINTS = 200
VALIDATION_POINTS = 10

Validate = Callable[[], dict[str, float]]


def train(
    objective: nn.Module,
    batches: Batches,
    schedule: Schedule,
    *,
    description: str = "Training",
    checkpoints: Checkpoints | None = None,
    lengths: NDArray[np.integer] | None = None,
    validate: Validate | None = None,
    after_epoch: Callable[[int], None] | None = None,
) -> History:
    """Minimise `objective(batch)`, a batch's mean loss, in place; it ends in eval mode.

    Give the rows' `lengths` where the loss is a mean over rows that do not affect each other: a
    step's batches may then be regrouped by length. `validate()` gives a point of each validation
    curve. It and `after_epoch(epoch)`, which counts from 0, are called in eval mode, without
    gradients. State kept in the objective's buffers is checkpointed with the weights. The RNG
    is seeded per step, so a resumed run repeats an unbroken one exactly.
    """
    accelerator = _accelerator()
    folder, identity = checkpoints or Checkpoints()
    file = CheckpointFile(folder, identity, schedule, objective) if folder else None
    optimizer = Optimizer(objective.to(accelerator.device), schedule)
    history = file.resume(objective, optimizer) if file else History()
    for step, loss in history.losses:
        record({"loss": loss}, step=step)
    for step, scores in history.validation:
        record(scores, step=step)
    shared = _share(objective, accelerator)

    plan, planned = _plan(batches, schedule, epoch=0), 0
    per_epoch = math.ceil(len(plan) / schedule.accumulation)
    total = schedule.steps or schedule.epochs * per_epoch
    last = min(total, schedule.stop_after or total)
    steps = range(history.steps, last)
    started, saved_at = time.monotonic() - history.seconds, time.monotonic()
    losses = []

    bar = progress(None, description, len(steps), "step")
    bar.disable |= not accelerator.is_main_process
    objective.train()
    for step in steps:
        epoch, position = divmod(step, per_epoch)
        if epoch != planned:
            plan, planned = _plan(batches, schedule, epoch), epoch
        group = plan[position * schedule.accumulation : (position + 1) * schedule.accumulation]
        losses.append(_backpropagate(shared, batches, group, lengths, schedule, step, accelerator))
        optimizer.step(schedule.rate_factor(step, total))

        history.steps = step + 1
        if _is_point(history.steps, last, CURVE_POINTS):
            loss = accelerator.reduce(torch.stack(losses).mean(), "mean").item()
            if not math.isfinite(loss):
                raise WildtextError(f"{description}: the loss is {loss}; lower the learning rate")
            history.losses.append((history.steps, loss))
            record({"loss": loss}, step=history.steps)
            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            losses.clear()
        if validate and _is_point(history.steps, last, VALIDATION_POINTS):
            with _evaluating(objective):
                history.validation.append((history.steps, validate()))
            record(history.validation[-1][1], step=history.steps)
        if after_epoch and position == per_epoch - 1:
            with _evaluating(objective):
                after_epoch(epoch)
        history.seconds = time.monotonic() - started
        due = time.monotonic() - saved_at >= schedule.checkpoint_seconds
        if file and due and accelerator.is_main_process:
            file.save(objective, optimizer, history)
            saved_at = time.monotonic()
        bar.update()

    bar.close()
    objective.eval()
    accelerator.wait_for_everyone()
    if file and accelerator.is_main_process:
        file.remove()
    return history


def _is_point(step: int, last: int, points: int) -> bool:
    return step % math.ceil(last / points) == 0 or step == last


@contextmanager
def _evaluating(objective: nn.Module) -> Iterator[None]:
    objective.eval()
    with torch.no_grad():
        yield
    objective.train()


def _accelerator() -> Accelerator:
    # A loss may leave weights unused, such as a BERT's masked-word head.
    sharing = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[sharing])


def _share(objective: nn.Module, accelerator: Accelerator) -> nn.Module:
    """Wrap the objective so that its gradients are averaged between processes."""
    if accelerator.num_processes == 1:
        return objective
    if accelerator.device.type == "cuda":
        # NCCL cannot average sparse gradients; the optimizer makes them sparse again.
        for table in sparse_tables(objective):
            table.sparse = False
    return accelerator.prepare_model(objective)


def _plan(batches: Batches, schedule: Schedule, epoch: int) -> Sequence[Rows]:
    plan = batches.plan(schedule.batch_size, np.random.default_rng([schedule.seed, 0, epoch]))
    if len(plan) == 0:
        raise WildtextError("there are no rows to train on")
    return plan


def _backpropagate(
    objective: nn.Module,
    batches: Batches,
    group: Sequence[Rows],
    lengths: NDArray[np.integer] | None,
    schedule: Schedule,
    step: int,
    accelerator: Accelerator,
) -> torch.Tensor:
    """Leave the gradient of the mean loss over all rows of `group`; return this process's part."""
    rank, processes = accelerator.process_index, accelerator.num_processes
    rng = np.random.default_rng([schedule.seed, 1, step, rank])
    torch.manual_seed(int(rng.integers(2**63)))
    if len(group) % processes == 0:
        shares = list(group[rank::processes])
    else:
        shares = [np.array_split(rows, processes)[rank] for rows in group]
    rows_each = sum(len(rows) for rows in group) / processes
    if lengths is not None and len(shares) > 1:
        tokens = schedule.tokens_at_once or tokens_at_once(accelerator.device)
        shares = fill_by_length(np.concatenate(shares), lengths, tokens) or shares[:1]

    total = torch.zeros((), device=accelerator.device)
    for number, rows in enumerate(shares, start=1):
        # A process with no rows must still join the averaging: it runs one at weight 0.
        batch = batches.collate(rows if len(rows) else group[0][:1], rng)
        with nullcontext() if number == len(shares) else accelerator.no_sync(objective):
            with mixed_precision(accelerator.device, schedule.precision):
                loss = objective(to_device(batch, accelerator.device)) * len(rows) / rows_each
            accelerator.backward(loss)
        total += loss.detach()
    return total
