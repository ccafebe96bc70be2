"""These tests count by hand the bytes of quantised weights, with their scales."""

import pytest

import hwperf
from hwperf.workloads.llm.architecture import Matrix, Part
from tests.workloads.test_llm_steps import LLAMA

INPUTS, OUTPUTS = 512, 96
WEIGHTS = INPUTS * OUTPUTS


def storage_of(**quantisation):
    return hwperf.llm(LLAMA | {"quantization_config": quantisation}).storage


def compressed(**weights):
    return {"quant_method": "compressed-tensors", "config_groups": {"all": {"weights": weights}}}


@pytest.mark.parametrize(
    ("quantisation", "expected"),
    [
        # These have an fp32 scale for the whole matrix, for each output, or for each block.
        ({"quant_method": "fp8"}, WEIGHTS + 4),
        ({"quant_method": "fbgemm_fp8"}, WEIGHTS + OUTPUTS * 4),
        ({"quant_method": "fp8", "weight_block_size": [64, 128]}, WEIGHTS + 4 * 2 * 4),
        ({"quant_method": "bitsandbytes"}, WEIGHTS + OUTPUTS * 4),
        # These have an fp16 scale and a zero point as wide as a weight.
        ({"quant_method": "gptq", "bits": 8, "group_size": -1}, WEIGHTS + OUTPUTS * 3),
        ({"quant_method": "awq", "bits": 4, "group_size": 2}, WEIGHTS / 2 + WEIGHTS / 2 * 2.5),
        ({"quant_method": "mxfp4"}, WEIGHTS / 2 + WEIGHTS / 32),
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, WEIGHTS / 2 + WEIGHTS / 64 * 4),
        # Double quantisation stores each scale in a byte, with an fp32 for each 256 of those.
        (
            {
                "quant_method": "bitsandbytes",
                "load_in_4bit": True,
                "bnb_4bit_use_double_quant": True,
            },
            WEIGHTS / 2 + WEIGHTS / 64 * (1 + 4 / 256),
        ),
        (compressed(num_bits=4, group_size=128), WEIGHTS / 2 + WEIGHTS / 128 * 2),
        (compressed(num_bits=4, type="float", group_size=16), WEIGHTS / 2 + WEIGHTS / 16),
    ],
)
def test_each_method_stores_its_own_scales(quantisation, expected):
    assert storage_of(**quantisation).bytes_of(Matrix(Part.EXPERTS, INPUTS, OUTPUTS)) == expected


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [("int8", WEIGHTS + OUTPUTS * 4), ("int4", WEIGHTS / 2 + WEIGHTS / 128 * 2)],
)
def test_a_dtype_alone_takes_the_usual_scales_and_leaves_the_bias_in_bf16(dtype, expected):
    matrix = Matrix(Part.MLP, INPUTS, OUTPUTS, bias=True)
    assert hwperf.llm(LLAMA, dtype=dtype).storage.bytes_of(matrix) == expected + OUTPUTS * 2


def test_bitsandbytes_keeps_a_scale_for_each_64_weights_of_a_long_row():
    storage = storage_of(quant_method="bitsandbytes", load_in_4bit=True)
    assert storage.bytes_of(Matrix(Part.MLP, 8192, 1)) == 8192 / 2 + 128 * 4
