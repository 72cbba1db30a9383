"""Records what goes into a model's modules and what comes out."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest import mock

import torch
from torch import Tensor, nn

# By the node's name: all the rows that it makes, run after run.
Layers = dict[str, Tensor]


@dataclass(frozen=True)
class Call:
    arguments: tuple[Any, ...]  # those given by position, then those given by name
    result: Any


def copied(value: Any) -> Any:
    """Some tensors are changed in place later."""
    if isinstance(value, Tensor):
        return value.clone()
    return tuple(map(copied, value)) if isinstance(value, tuple) else value


def rows_of(tensors: list[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten(end_dim=-2) for tensor in tensors])


def first_rows(layers: Layers, count: int) -> Layers:
    return {name: rows[:count] for name, rows in layers.items()}


class Trace:
    """Every call of every module from now on."""

    def __init__(self, model: nn.Module) -> None:
        self.calls: dict[str, list[Call]] = defaultdict(list)
        for name, module in model.named_modules():
            module.register_forward_hook(partial(self._record, name), with_kwargs=True)

    def _record(self, name: str, _: nn.Module, given: tuple[Any, ...], named: dict[str, Any], result: Any) -> None:
        self.calls[name].append(Call(copied((*given, *named.values())), copied(result)))

    def into(self, module: str) -> Tensor:
        return rows_of([call.arguments[0] for call in self.calls[module]])

    def out_of(self, *modules: str) -> Tensor:
        """Several modules' results are side by side."""
        return torch.cat([rows_of([call.result for call in self.calls[module]]) for module in modules], dim=1)


@contextmanager
def calls_of(function: str) -> Iterator[list[Call]]:
    """Records a function of torch, since a feature extractor has no modules."""
    calls: list[Call] = []
    original = getattr(torch, function)

    def record(*given: Any, **named: Any) -> Any:
        calls.append(Call(copied(given), original(*given, **named)))
        return copied(calls[-1].result)

    with mock.patch.object(torch, function, record):
        yield calls


def best_choices(logits: Tensor, count: int = 1) -> Tensor:
    """Each row's best indices, each followed by its log-probability."""
    best = logits.log_softmax(dim=1).topk(count)
    return torch.stack([best.indices.float(), best.values], dim=2).flatten(1)
