"""Work that is put off gives the values that it would have given at once, or stops the script."""

import copy
import ctypes
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import hwperf
from hwperf.basics.errors import RunError
from tests.launches.stand_in import QUICK
from tests.workloads.scripts import kernels

N = 2**21  # work on so many elements is put off, as the first test shows


def ramp(device):
    return torch.arange(N, device=device).float() % 1024


def saved(x):
    torch.save(x, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()))[-1].item()


def in_a_thread(x):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: x[-1].item()).result()


def test_a_large_launch_waits_until_its_result_is_read():
    """ctypes shows the tensor's memory without being seen to read it."""
    out, found = torch.zeros(N), []
    memory = (ctypes.c_float * N).from_address(out.data_ptr())

    def call():
        kernels.scaled(ramp("cuda"), 3, out=out)
        found.extend([memory[-1], out[-1].item(), memory[-1]])

    hwperf.kernels(call, hw=QUICK)
    assert found == [0, 3 * 1023, 3 * 1023]


READERS = {
    "item": lambda x: x[-1].item(),
    "float": lambda x: float(x.max()),
    "tolist": lambda x: x[-2:].tolist()[-1],
    "numpy": lambda x: x.cpu().numpy()[-1],
    "array": lambda x: np.asarray(x.detach().cpu())[-1],
    "print": lambda x: float(str(x[-1]).partition("(")[2].partition(".")[0]),
    "format": lambda x: float(f"{x[-1]:.1f}"),
    "save": saved,
    "pickle": lambda x: pickle.loads(pickle.dumps(x))[-1].item(),
    "deepcopy": lambda x: copy.deepcopy(x)[-1].item(),
    "copy to the host": lambda x: torch.empty(N).copy_(x)[-1].item(),
    "mask": lambda x: x[x > 3068][0].item(),
    "thread": in_a_thread,
    "data": lambda x: x.data[-1].item(),
    "stack of scalars": lambda x: torch.tensor([x[0], x[-1]])[1].item(),
}


@pytest.mark.parametrize("reader", READERS)
def test_each_way_to_read_a_value_computes_it(reader):
    found = []
    hwperf.kernels(lambda: found.append(READERS[reader](kernels.scaled(ramp("cuda"), 3))), hw=QUICK)
    assert found == [3 * 1023]


def input_changed_after_the_launch(scaled, device):
    x = ramp(device)
    out = scaled(x, 2)
    x.add_(1)
    return out, x


def input_changed_through_a_view(scaled, device):
    x = ramp(device)
    out = scaled(x, 2)
    x[5:9] = -1
    return x, out


def output_changed_after_the_launch(scaled, device):
    out = scaled(ramp(device), 2)
    before = out.clone()
    out.view(-1, 2)[:, 0].neg_()
    return out, before


def buffers_swapped(scaled, device):
    a, b = ramp(device), torch.zeros(N, device=device)
    scaled(a, 2, out=b)
    first = b.amax()
    scaled(b, 3, out=a)
    scaled(a, -1, out=b)
    return b, a, first


def host_tensor_changed_after_its_copy(scaled, device):
    host = ramp("cpu")
    x = torch.empty(N, device=device).copy_(host)
    host.numpy()[:] = 7
    return (scaled(x, 2),)


def intermediate_dropped(scaled, device):
    return (scaled(scaled(ramp(device), 2) + 1, 3),)


def several_results_and_given_outputs(scaled, device):
    x, out = scaled(ramp(device), 2).view(-1, 1024), torch.empty(N, device=device)
    torch.add(x.view(-1), 1, out=out)
    return *x.max(1), out, x.T.contiguous(), torch.add(x, 1, out=torch.empty(0, device=device))


def list_updated_in_place(scaled, device):
    tensors = [scaled(ramp(device), 2), ramp(device)]
    before = tensors[1] + 0
    torch._foreach_mul_(tensors, 3)
    return *tensors, before


def reshaped_in_place(scaled, device):
    x = scaled(ramp(device), 2).view(-1, 1024)
    shifted = x + 1
    x.t_()
    shifted.unsqueeze_(0)
    return shifted, x


def grown_in_place(scaled, device):
    x = ramp(device) + 1
    x.resize_(2 * N)
    x[N:] = 0
    return (scaled(x, 2),)


def conjugated(scaled, device):
    """A conjugate is a view, which says in a flag that its imaginary parts are negated."""
    x = torch.view_as_complex(ramp(device).view(-1, 2)).conj()
    return x * 2, x.imag + 1


def gradients(scaled, device):
    weight = ramp(device).requires_grad_()
    (weight * scaled(ramp(device), 2)).sum().backward()
    torch.optim.SGD([weight], lr=0.5).step()
    return weight.grad, weight.detach()


@pytest.mark.parametrize(
    "steps",
    [
        input_changed_after_the_launch,
        input_changed_through_a_view,
        output_changed_after_the_launch,
        buffers_swapped,
        host_tensor_changed_after_its_copy,
        intermediate_dropped,
        several_results_and_given_outputs,
        list_updated_in_place,
        reshaped_in_place,
        grown_in_place,
        conjugated,
        gradients,
    ],
)
def test_the_order_of_reads_and_writes_is_kept(steps):
    found = []
    hwperf.kernels(lambda: found.extend(t.cpu() for t in steps(kernels.scaled, "cuda")), hw=QUICK)
    expected = steps(lambda x, factor, out=None: torch.mul(x, factor, out=out), "cpu")
    assert_close(found, list(expected), rtol=0, atol=0)


def test_random_numbers_follow_their_seed_whatever_the_order_of_reading():
    found = []

    def call():
        drawn = []
        for _again in range(2):
            torch.manual_seed(1)
            drawn += [torch.rand(N, device="cuda"), torch.rand(N, device="cuda")]
        found.extend(torch.equal(drawn[a], drawn[b]) for a, b in ((3, 1), (0, 2), (0, 1)))
        found.append(torch.equal(kernels.scaled(drawn[0], 2), 2 * drawn[2]))

    with torch.random.fork_rng(devices=[]):
        hwperf.kernels(call, hw=QUICK)
    assert found == [True, True, False, True]


def test_a_launch_on_a_numpy_array_is_not_put_off():
    array, found = np.zeros(N, np.float32), []

    def call():
        kernels.increment[(N // 1024,)](torch.from_numpy(array), N, 1024)
        found.append(array[-1])

    hwperf.kernels(call, hw=QUICK)
    assert found == [1]


def test_tensors_that_outlive_the_call_are_computed():
    kept = []
    hwperf.kernels(lambda: kept.append(kernels.scaled(ramp("cuda"), 2)), hw=QUICK)
    assert_close(kept[0], 2 * ramp("cpu"))


@pytest.mark.parametrize(
    "check", [lambda x: torch.allclose(x, x), lambda x: bool((x == 2).all()), str, saved]
)
def test_a_check_that_is_too_large_neither_passes_nor_fails(check):
    outcomes = []

    def call():
        x = kernels.too_slow()
        try:
            outcomes.append(check(x))
        except Exception as error:
            outcomes.append(error)

    with pytest.raises(RunError, match=r"spin.*full=True"):
        hwperf.kernels(call, hw=QUICK)
    assert outcomes == []


def test_a_failed_comparison_with_an_uncomputed_value_is_no_assertion_error():
    with pytest.raises(RunError, match="spin"):
        hwperf.kernels(lambda: assert_close(kernels.too_slow().cpu(), torch.ones(2**16)), hw=QUICK)


def test_slow_work_that_is_not_read_is_estimated_and_noted(caplog):
    kept = []

    def call():
        kept.append(kernels.too_slow())
        kept.append(kernels.scaled(torch.ones(32, device="cuda"), 2).sum().item())

    slow, _quick = hwperf.kernels(call, hw=QUICK)
    assert slow.flops == pytest.approx(2 * 10**9 * 2**16) and kept[1] == 64
    assert "spin" in caplog.text and "full=True" in caplog.text
