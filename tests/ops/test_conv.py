"""These tests check a convolution's estimate."""

import json

from pytest import approx

import hwperf
from tests.conftest import CLOCK_HZ


def test_nchw_pays_for_three_transposes(written):
    """32 x 2 x 98 patches in and out, and 64 x 2 of filters, each of 10,000 cycles on 132 SMs."""
    constants = {"transpose_cycles": 1e4, "transpose_launch_s": 1e-5}
    head = {"schema_version": 2, "hardware": "x", "architecture": "Hopper", "kind": "gpu"}
    path = written("c.yaml", json.dumps(head | {"families": {"conv": {"constants": constants}}}))
    nchw, nhwc = (
        hwperf.conv("32x64x64x56x3", layout=x, calibration=path) for x in ("nchw", "nhwc")
    )
    patches = 2 * 32 * 2 * 98 + 64 * 2
    assert nchw.time_s - nhwc.time_s == approx(3e-5 + patches * 1e4 / 132 / CLOCK_HZ, rel=1e-3)
    assert nchw.limiter == "transposes" and nhwc.parts_s["transposes"] == 0


def test_a_convolution_reads_its_images_once(as_json):
    """As a matmul, A holds each pixel nine times."""
    steps = as_json("estimate conv:32x64x64x56x3 --layout nhwc --explain").json["steps"]
    assert [step["value"] for step in steps if step["name"] == "A"] == [32 * 64 * 56 * 56 * 2]


def test_a_depthwise_convolution_gets_nothing_from_the_matrix_unit():
    faster = hwperf.load("H100", {"matrix.fma_per_clock.bf16": 4096})
    times = [hwperf.conv("64x256x256x28x3", groups=256, hw=hw).time_s for hw in ("H100", faster)]
    assert times[0] == times[1] == approx(127e-6, rel=0.15)  # as the profiler saw it
