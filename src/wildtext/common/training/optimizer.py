"""AdamW for dense weights and sparse Adam for sparse embeddings, stepped as one."""

from collections import defaultdict

import torch
from torch import nn

from wildtext.common.errors import WildtextError
from wildtext.common.training.schedule import Schedule


class Optimizer:
    """An embedding made with `sparse=True` updates only the rows that a batch used."""

    def __init__(self, module: nn.Module, schedule: Schedule) -> None:
        tables = {id(table.weight) for table in sparse_tables(module)}
        dense: dict[float, list[nn.Parameter]] = defaultdict(list)
        sparse: dict[float, list[nn.Parameter]] = defaultdict(list)
        for weight, rate in _rates(module, schedule):
            if id(weight) in tables:
                sparse[schedule.sparse_learning_rate or rate].append(weight)
            else:
                dense[rate].append(weight)
        self._dense = [weight for group in dense.values() for weight in group]
        self._sparse = [weight for group in sparse.values() for weight in group]
        self._max_norm = schedule.max_gradient_norm
        self._parts: list[torch.optim.Optimizer] = []
        if dense:
            decay = schedule.weight_decay
            self._parts.append(torch.optim.AdamW(_groups(dense), weight_decay=decay, fused=True))
        if sparse:
            self._parts.append(torch.optim.SparseAdam(_groups(sparse)))

    def step(self, rate_factor: float) -> None:
        if self._max_norm is not None:
            nn.utils.clip_grad_norm_(self._dense, self._max_norm)
        for weight in self._sparse:
            if weight.grad is not None and not weight.grad.is_sparse:
                weight.grad = weight.grad.to_sparse(1)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = group["full_rate"] * rate_factor
            part.step()
            part.zero_grad()

    def tensors(self) -> dict[str, torch.Tensor]:
        """Adam's moments and step counts, flat, as safetensors needs them."""
        return {
            f"{number}.{weight}.{name}": torch.as_tensor(value)
            for number, part in enumerate(self._parts)
            for weight, state in part.state_dict()["state"].items()
            for name, value in state.items()
        }

    def restore(self, tensors: dict[str, torch.Tensor]) -> None:
        for number, part in enumerate(self._parts):
            state: dict[int, dict[str, torch.Tensor | int]] = defaultdict(dict)
            for key, tensor in tensors.items():
                owner, weight, name = key.split(".")
                if int(owner) == number:
                    state[int(weight)][name] = tensor if tensor.is_floating_point() else int(tensor)
            part.load_state_dict({**part.state_dict(), "state": dict(state)})


def sparse_tables(module: nn.Module) -> list[nn.Embedding | nn.EmbeddingBag]:
    return [
        part
        for part in module.modules()
        if isinstance(part, nn.Embedding | nn.EmbeddingBag) and part.sparse
    ]


def _rates(module: nn.Module, schedule: Schedule) -> list[tuple[nn.Parameter, float]]:
    paths = {weight: name.split(".") for name, weight in module.named_parameters()}
    unknown = set(schedule.learning_rates).difference(*paths.values())
    if unknown:
        raise WildtextError(f"learning_rates names {min(unknown)}, which this model does not have")
    rates = []
    for weight, path in paths.items():
        own = [schedule.learning_rates[part] for part in path if part in schedule.learning_rates]
        if weight.requires_grad:
            rates.append((weight, own[-1] if own else schedule.learning_rate))
    return rates


def _groups(by_rate: dict[float, list[nn.Parameter]]) -> list[dict[str, object]]:
    return [{"params": weights, "lr": rate, "full_rate": rate} for rate, weights in by_rate.items()]
