"""These tests open a device and find its spec, with stand-ins for what its driver reports."""

import os
import sys
from types import SimpleNamespace

import pytest
import torch
from pytest import approx

import hwperf
from hwperf import HwperfError
from hwperf.measure import identify, install_hints
from hwperf.measure.device import open_device
from tests.conftest import python

TORCH_2_11 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"]


@pytest.fixture
def card(monkeypatch):
    """Opens a stand-in for a device that torch describes in this way."""

    def opened(name, capability, gib, *, hip=None, cores=132):
        properties = SimpleNamespace(
            major=capability[0],
            minor=capability[1],
            multi_processor_count=cores,
            total_memory=int(gib * 2**30),
            L2_cache_size=4 << 20,
        )
        driver = {
            "is_available": lambda: True,
            "device_count": lambda: 1,
            "set_device": lambda index: None,
            "get_device_name": lambda index: name,
            "get_device_properties": lambda index: properties,
            "get_arch_list": lambda: ["gfx942"] if hip else TORCH_2_11,
            "mem_get_info": lambda index: (0, properties.total_memory),
        }
        for function, stand_in in driver.items():
            monkeypatch.setattr(torch.cuda, function, stand_in)
        monkeypatch.setattr(torch.version, "hip", hip)
        monkeypatch.setattr(os, "environ", {})
        return open_device("cuda")

    return opened


def test_a_v100_is_told_which_torch_has_its_kernels(card):
    with pytest.raises(HwperfError, match=r'\(sm_70\).*pip install "torch==2.6.0"'):
        card("Tesla V100-SXM2-16GB", (7, 0), 15.8)


@pytest.mark.parametrize(
    ("capability", "built_for", "advice"),
    [
        ((8, 9), ["sm_80", "sm_86"], None),
        ((9, 0), ["sm_90a"], None),
        ((12, 0), ["sm_90", "compute_90"], None),
        ((12, 0), ["sm_80", "sm_90"], "--upgrade torch"),
        ((8, 0), ["sm_86", "compute_90"], "torch==2.6.0"),
    ],
)
def test_machine_code_runs_within_a_generation_and_ptx_on_any_later(capability, built_for, advice):
    if advice is None:
        assert install_hints.check_architecture("card", capability, built_for) is None
    else:
        with pytest.raises(HwperfError, match=advice):
            install_hints.check_architecture("card", capability, built_for)


@pytest.mark.parametrize(
    ("name", "gib", "spec"),
    [
        ("NVIDIA H100 80GB HBM3", 79.2, "H100 SXM5"),
        ("NVIDIA H100", 79.2, "H100 SXM5"),
        ("NVIDIA H200", 139.8, "H200 SXM"),
        ("Tesla T4", 14.7, "T4"),
        ("NVIDIA L4", 22.0, "L4"),
    ],
)
def test_a_card_matches_by_name_and_memory(card, name, gib, spec):
    assert identify.spec_of(card(name, (9, 0), gib)).name == spec


def test_an_h100_with_94_gb_is_another_part(card):
    device = card("NVIDIA H100", (9, 0), 93.1)
    assert identify.spec_of(device).name == "H100 SXM5 94GB"
    with pytest.raises(HwperfError, match=r"No spec matches .* with 63.3 GiB"):
        identify.identify(card("NVIDIA H100", (9, 0), 63.3), None)
    assert "the spec has 80 GiB" in identify.identify(device, "H100")[1][0]


def test_a_draft_for_sm_86_is_ampere(card, written):
    """An A40 has 84 SMs at 1,740 MHz, and its data sheet gives 149.7 TFLOP/s in bf16."""
    device = card("NVIDIA A40", (8, 6), 44.4, cores=84)
    ratings = {"clock_hz": 1.74e9, "bytes_per_s": 696e9, "watts": 300}
    device.meter = lambda: SimpleNamespace(ratings=lambda: ratings)
    drafted = hwperf.load(written("a40.yaml", identify.draft_spec(device)))
    assert (drafted.architecture, drafted.target) == ("Ampere", "sm_86")
    assert "fp8" not in drafted.dtypes
    assert hwperf.peak(drafted, dtype="bf16")[0].flops_per_s == approx(149.7e12, rel=1e-3)


def test_a_rocm_card(card):
    device = card("AMD Radeon Graphics", (9, 4), 192, hip="6.4", cores=304)
    for ask in (lambda: identify.identify(device, None), lambda: identify.draft_spec(device)):
        with pytest.raises(HwperfError, match=r"Pass --hw with a name or a file\.$"):
            ask()
    assert identify.identify(device, "MI300X")[1] == []
    assert device.flush_bytes > 256 << 20  # its Infinity Cache
    assert os.environ["HIPBLASLT_ALLOW_TF32"] == "1"
    assert not device.has_descriptors()


def test_torch_npus_own_hint_is_shown(written, tmp_path):
    written("torch_npu.py", "raise ImportError('libhccl.so: please run source set_env.sh')")
    outcome = python(
        "-m", "hwperf", "measure", "--device", "npu", env={"PYTHONPATH": str(tmp_path)}
    )
    assert outcome.code == 1 and "please run source set_env.sh" in outcome.err
    assert "[measure]" not in outcome.err


def test_no_advice_overwrites_another_vendors_triton(written, tmp_path, monkeypatch):
    assert "pip install" not in str(install_hints.missing_triton(rocm=True))
    written("torch_npu.py", "")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    assert "[ascend]" in str(install_hints.missing_triton(rocm=False))
    assert "[ascend]" in str(install_hints.missing_library("no module named pybind11"))
