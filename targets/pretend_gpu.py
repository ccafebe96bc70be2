"""A driver under which Triton compiles and loads kernels for an H100, but only notes a launch."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import triton
from triton.backends.compiler import GPUTarget

from hwperf.hardware.triton_versions import release_number

REGISTERS, SPILLS = 40, 2  # of every kernel
_THREADS_SINCE = (3, 4)  # the release from which loading also tells how many threads fit


class PretendGpu:
    """`launches` has the blocks and the warps of each."""

    def __init__(self, shared_bytes: int) -> None:
        self.launches: list[tuple[int, int]] = []
        threads = [1024] * (release_number(triton.__version__) >= _THREADS_SINCE)
        self.utils = SimpleNamespace(
            get_device_properties=lambda device: {"max_shared_mem": shared_bytes},
            load_binary=lambda *given: (1, 1, REGISTERS, SPILLS, *threads),
            unload_module=lambda module: None,
        )
        triton.runtime.driver.set_active(self)

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_current_target(self) -> Any:
        return GPUTarget("cuda", 90, 32)

    def launcher_cls(self, source: Any, metadata: Any) -> Callable[..., None]:
        return lambda blocks, *others: self.launches.append((blocks, metadata.num_warps))

    def get_benchmarker(self) -> Callable[..., list[float]]:
        def milliseconds(launch: Callable[[], None], quantiles: Sequence[float]) -> list[float]:
            """One for each block and each warp."""
            launch()
            return [float(sum(self.launches[-1]))] * len(quantiles)

        return milliseconds
