"""A script finds the chip under each name that it may use, and nothing of it remains afterwards."""

import sys

import pytest
import torch
import triton
import triton.testing
from torch.testing import assert_close
from triton.compiler import CompiledKernel
from triton.runtime import Autotuner

import hwperf
from tests.launches.stand_in import NPU, QUICK
from tests.workloads.scripts import kernels


def result_of(call, hw=QUICK):
    results = []
    hwperf.kernels(lambda: results.append(call()), hw=hw)
    return results[0]


def by_default():
    with torch.device("cuda"):
        return torch.ones(32)


def by_setting_the_default():
    torch.set_default_device("cuda")
    try:
        return torch.ones(32)
    finally:
        torch.set_default_device(None)


SPELLINGS = {
    "name": lambda: torch.ones(32, device="cuda"),
    "numbered name": lambda: torch.ones(32, device="cuda:0"),
    "number": lambda: torch.ones(32, device=0),
    "device": lambda: torch.ones(32, device=torch.device("cuda", 0)),
    "method": lambda: torch.ones(32).cuda(),
    "to": lambda: torch.ones(32, dtype=torch.int32).to("cuda", torch.float32),
    "to by keyword": lambda: torch.ones(32).to(device="cuda", non_blocking=True),
    "list": lambda: torch.tensor([1.0] * 32, device="cuda"),
    "numpy": lambda: torch.from_numpy(torch.ones(32).numpy()).cuda(),
    "pinned": lambda: torch.ones(32, pin_memory=True).cuda(),
    "like": lambda: torch.ones_like(torch.empty(32, device="cuda")),
    "another's device": lambda: torch.ones(32, device=torch.empty(1).cuda().device),
    "module": lambda: torch.nn.LayerNorm(32).cuda().weight.detach(),
    "module to npu": lambda: torch.nn.LayerNorm(32).to("npu").weight.detach(),
    "driver": lambda: torch.ones(32, device=triton.runtime.driver.active.get_active_torch_device()),
    "npu": lambda: torch.ones(32, device="npu"),
    "npu device": lambda: torch.ones(32, device=torch.device("npu:0")),
    "npu method": lambda: torch.ones(32).npu(),
    "default in a block": by_default,
    "default": by_setting_the_default,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_way_to_put_a_tensor_on_the_chip(spelling):
    def call():
        x = SPELLINGS[spelling]()
        out = kernels.scaled(x, 2)
        return x.is_cuda, out.device == x.device, out.cpu().is_cuda, out.tolist()

    assert result_of(call) == (True, True, False, [2] * 32)


def test_a_tensor_on_the_host_stays_there_and_is_copied_to_the_chip():
    def call():
        host = torch.ones(32)
        on_chip = host.cuda()
        kernels.scaled(on_chip, 2, out=on_chip)
        return host.is_cuda, host.device.type, host[0].item(), on_chip.cuda() is on_chip

    assert result_of(call) == (False, "cpu", 1, True)


@pytest.mark.parametrize(
    ("hw", "cores", "capability", "backend", "arch", "warp"),
    [
        ("H100", 132, (9, 0), "cuda", 90, 32),
        ("T4", 40, (7, 5), "cuda", 75, 32),
        ("MI300X", 304, (9, 4), "hip", "gfx942", 64),
    ],
)
def test_queries_are_answered_for_the_chip(*, hw, cores, capability, backend, arch, warp):
    def call():
        driver = triton.runtime.driver.active
        with torch.cuda.device(0), torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda.synchronize()
        assert torch.cuda.is_available() and torch.cuda.device_count() == 1
        assert hw in torch.cuda.get_device_name(torch.cuda.current_device())
        assert torch.cuda.get_device_properties(0).multi_processor_count == cores
        assert driver.utils.get_device_properties(0)["multiprocessor_count"] == cores
        assert torch.cuda.get_device_capability() == capability
        return driver.get_current_target()

    target = result_of(call, hw)
    assert (target.backend, target.arch, target.warp_size) == (backend, arch, warp)


def test_an_npu_has_its_own_module():
    def call():
        import torch_npu

        torch_npu.npu.set_device(0)
        out = kernels.scaled(torch.ones(32, device="npu"), 2)
        torch.npu.synchronize()
        cores = triton.runtime.driver.active.utils.get_device_properties(0)
        return out.device.type, out.sum().item(), cores["num_vectorcore"] / cores["num_aicore"]

    assert result_of(call, NPU) == ("npu", 64, 2)


def test_a_generator_for_the_chip():
    def call():
        generators = [torch.Generator(device="cuda").manual_seed(3) for _ in range(2)]
        first, second = (torch.rand(32, device="cuda", generator=each) for each in generators)
        return torch.equal(first, second), isinstance(generators[0], torch.Generator)

    assert result_of(call) == (True, True)


def test_autocast_and_modules():
    def call():
        layer = torch.nn.Linear(8, 8).cuda()
        with torch.autocast("cuda", torch.bfloat16):
            out = layer(torch.ones(2, 8, device="cuda"))
        out.sum().backward()
        return out.dtype, layer.bias.grad.is_cuda, layer.bias.grad.tolist()

    assert result_of(call) == (torch.bfloat16, True, [2] * 8)


def test_a_function_with_a_backward_pass():
    x = torch.arange(32.0, requires_grad=True)
    (e,) = hwperf.kernels(lambda: kernels.Triple.apply(x).square().sum().backward(), hw=QUICK)
    assert e.launches == 2
    assert_close(x.grad, 18 * x.detach())  # the slope of (3 x)^2


def test_the_call_gets_its_arguments():
    out = torch.empty(32)
    hwperf.kernels(kernels.scaled, torch.ones(32), 5, out=out, hw=QUICK)
    assert out.tolist() == [5] * 32


def state():
    owners = (torch, torch.cuda, torch.Tensor, torch.version, torch.autograd, triton.testing)
    owners += (Autotuner, CompiledKernel)
    found = {(owner, name): id(each) for owner in owners for name, each in vars(owner).items()}
    found = {key: each for key, each in found.items() if not key[1].startswith("__")}
    modes = torch._C._len_torch_function_stack(), torch._C._len_torch_dispatch_stack()
    return found, modes, list(triton.backends.backends), "torch_npu" in sys.modules


@pytest.mark.parametrize("hw", [QUICK, NPU])
def test_everything_is_put_back_after_a_call_that_fails(hw):
    def call():
        kernels.scaled(torch.ones(32, device="cuda"), 2)
        raise KeyError("its own")

    hwperf.kernels(kernels.scaled, torch.ones(32), 2, hw=hw)  # torch loads some modules late
    before = state()
    with pytest.raises(KeyError, match="its own"):
        hwperf.kernels(call, hw=hw)
    assert state() == before
    assert not torch.ones(1).is_cuda


def test_the_chips_memory_is_that_of_its_live_tensors():
    found = []

    def call():
        kept = torch.empty(1 << 20, device="cuda")  # 4 MiB
        torch.cuda.reset_peak_memory_stats()
        (kept * 2).cos()  # two more such tensors, for a moment
        torch.empty(1 << 24)  # the host's
        found.extend([torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()])

    hwperf.kernels(call)
    assert found == [4 << 20, 12 << 20]


def test_the_chips_generator_has_a_seed_and_an_offset():
    found = []

    def call():
        torch.manual_seed(7)
        generator = torch.cuda.default_generators[0]
        generator.set_offset(12)
        found.extend(generator.get_state().view(torch.int64).tolist())

    hwperf.kernels(call)
    assert found == [7, 12]


def test_a_library_can_replace_an_operator_on_the_chip_alone():
    found = []

    def call():
        library = torch.library.Library("aten", "IMPL")
        library.impl("cos", lambda x: x + 5, "CUDA")
        found.extend(torch.zeros(1, device=device).cos().item() for device in ("cuda", "cpu"))
        library._destroy()
        found.append(torch.zeros(1, device="cuda").cos().item())

    hwperf.kernels(call)
    assert found == [5, 1, 1]
