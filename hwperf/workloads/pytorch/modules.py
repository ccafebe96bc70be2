"""Which module is at work, and putting modules and optimisers back as they were."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils._pytree import tree_map


class Modules(ExitStack):
    """Modules are found as they are called, so a function may close over its model."""

    def __init__(self, stand_in: Callable[[Any], Any]) -> None:
        super().__init__()
        self._stand_in = stand_in
        self._paths: dict[torch.nn.Module, str] = {}
        self._running = [""]
        # Autograd numbers its nodes. From each of these numbers on, that module made them.
        self._node_numbers, self._node_paths = [0], [""]

    def __enter__(self) -> "Modules":
        self.callback(register_module_forward_pre_hook(self._enter).remove)
        self.callback(register_module_forward_hook(self._leave, always_call=True).remove)
        self.callback(register_optimizer_step_pre_hook(self._before_update).remove)
        return self

    def place(self) -> tuple[str, bool]:
        """The module's path, and whether this is the backward pass."""
        node = torch._C._current_autograd_node()
        if node is None or len(self._running) > 1:
            return self._running[-1], node is not None
        return self._node_paths[bisect_right(self._node_numbers, node._sequence_nr()) - 1], True

    def _restore_later(self, entries: dict[Any, Any]) -> None:
        self.callback(entries.update, dict(entries))
        self.callback(entries.clear)

    def _adopt(self, root: torch.nn.Module) -> None:
        """Weights are swapped here too, since a checkpoint's second run passes no function mode."""
        for path, module in root.named_modules(prefix=type(root).__name__):
            if module not in self._paths:
                self._paths[module] = path
                self._restore_later(vars(module))
                for tensors in (module._parameters, module._buffers):
                    self._restore_later(tensors)
                    tensors.update({name: self._stand_in(t) for name, t in tensors.items()})

    def _note_the_change(self) -> None:
        self._node_numbers.append(torch.autograd._get_sequence_nr())
        self._node_paths.append(self._running[-1])

    def _enter(self, module: torch.nn.Module, args: Any) -> None:
        if module not in self._paths:
            self._adopt(module)
        self._running.append(self._paths[module])
        self._note_the_change()

    def _leave(self, module: torch.nn.Module, args: Any, result: Any) -> None:
        self._running.pop()
        self._note_the_change()

    def _before_update(self, optimiser: Any, args: Any, kwargs: Any) -> None:
        """It goes on with stand-ins for its weights and its state."""
        states = dict(optimiser.state)
        for entries in (optimiser.state, *optimiser.param_groups):
            self._restore_later(entries)
        optimiser.state.clear()
        for weight, state in states.items():
            optimiser.state[self._stand_in(weight)] = tree_map(self._stand_in, state)
        for group in optimiser.param_groups:
            group["params"] = list(map(self._stand_in, group["params"]))
