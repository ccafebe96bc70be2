"""The two things that a script can ask the pretended chip about itself: its memory and its seed."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakSet

import torch

from hwperf.basics.arithmetic import round_up
from hwperf.launches.call import Storage
from hwperf.workloads.scripts.deferred import has_tensor

_GRANULE_BYTES = 512  # torch's allocator rounds each tensor up to this


class Memory:
    """Counts the chip's tensors that are alive. Libraries' workspaces are not among them."""

    def __init__(self) -> None:
        self._storages: WeakSet[Storage] = WeakSet()
        self._peak_bytes = 0

    def add(self, storages: Iterable[Storage]) -> None:
        if new := [storage for storage in storages if storage not in self._storages]:
            self._storages.update(new)
            self._peak_bytes = max(self._peak_bytes, self.allocated())

    def allocated(self, device: Any = None) -> int:
        alive = filter(has_tensor, self._storages)
        return sum(round_up(storage.nbytes(), _GRANULE_BYTES) for storage in alive)

    def peak(self, device: Any = None) -> int:
        return self._peak_bytes

    def reset_peak(self, device: Any = None) -> None:
        self._peak_bytes = self.allocated()


class PhiloxState:
    """Stands in for CUDA's default generator, whose seed and offset kernels take for tl.rand."""

    def __init__(self) -> None:
        self._seed, self._offset = torch.initial_seed() % 2**63, 0

    def manual_seed(self, seed: int) -> "PhiloxState":
        """Seeds the CPU too, since that is what makes the chip's random tensors."""
        torch.default_generator.manual_seed(seed)
        self._seed, self._offset = seed % 2**63, 0
        return self

    def initial_seed(self) -> int:
        return int(self._seed)

    def get_offset(self) -> int:
        return self._offset

    def set_offset(self, offset: int) -> None:
        self._offset = offset

    def get_state(self, device: Any = None) -> torch.Tensor:
        return torch.tensor([self._seed, self._offset], device="cpu").view(torch.uint8)

    def set_state(self, state: torch.Tensor, device: Any = None) -> None:
        self._seed, self._offset = state.view(torch.int64).tolist()
