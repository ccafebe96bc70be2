"""These tests call `prune_configs` as Triton does. The tensors hold no data."""

from itertools import product
from types import SimpleNamespace

import pytest
import torch
from hypothesis import strategies as st

import hwperf
from hwperf.tuning.call import KernelCall, settings_of
from hwperf.tuning.kernel_kinds.matmul_sizes import Hints, matmul_from_names

H100 = hwperf.load("H100")
FP32, INT8, INT32 = torch.float32, torch.int8, torch.int32


def tensor(*shape, dtype=torch.bfloat16):
    return torch.empty(shape, dtype=dtype, device="meta")


def config(bm, bn, bk=64, *, warps=8, stages=3, ctas=1, **more):
    sizes = {"BLOCK_M": bm, "BLOCK_N": bn, "BLOCK_K": bk, **more}
    return SimpleNamespace(kwargs=sizes, num_warps=warps, num_stages=stages, num_ctas=ctas)


def matmul(m, n, k, **tensors):
    return {
        "a": tensor(m, k),
        "b": tensor(k, n),
        "c": tensor(m, n),
        "M": m,
        "N": n,
        "K": k,
    } | tensors


def kept(configs, arguments, **options):
    return hwperf.prune_configs(**options)["early_config_prune"](configs, arguments)


def product_of(arguments, one=None):
    return matmul_from_names(
        H100, KernelCall(arguments, [settings_of(one or config(64, 64))]), Hints()
    )


TILES = [config(bm, bn) for bm, bn in product((32, 64, 128), (64, 128, 256))]
SQUARE = matmul(4096, 4096, 4096)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (matmul(0, 512, 512), "M"),
        (SQUARE | {"M": tensor(8, 1024)}, "'M' is a tensor"),
        ({"rows": tensor(4096, dtype=INT32)} | SQUARE, "'rows', is no operand"),
        ({name: value for name, value in SQUARE.items() if name != "K"}, "no argument 'K'"),
        (SQUARE | {"K": None}, "K"),
        (SQUARE | {"a": SimpleNamespace(data_ptr=0, dtype="bf16", shape=7)}, "TypeError"),
    ],
)
def test_what_it_cannot_model_passes_with_one_warning(arguments, cause, caplog):
    prune = hwperf.prune_configs()["early_config_prune"]
    assert prune(TILES, arguments) == prune(TILES, arguments) == TILES
    (message,) = caplog.messages
    assert "keeps all" in message and cause in message


def test_all_pass_if_none_fits(caplog):
    huge = [config(256, 256, 256, stages=stages) for stages in (3, 4)]
    assert kept(huge, SQUARE, top=1) == huge and "None of the 2" in caplog.text


def test_a_dtype_lets_it_model_a_gather():
    assert len(kept(TILES, {"rows": tensor(4096, dtype=INT32)} | SQUARE, dtype="bf16")) == 5


def test_a_kernels_arguments_may_have_any_name():
    prune = hwperf.prune_configs()["early_config_prune"]
    assert len(prune(TILES, SQUARE, configs=1, named_args=2, self=3)) == 5


def test_it_keeps_distinct_tiles_while_there_are_any():
    def tiles(configs):
        return [(one.kwargs["BLOCK_M"], one.kwargs["BLOCK_N"]) for one in kept(configs, SQUARE)]

    groups = (1, 2, 4, 8, 16)
    many = [
        config(*sides, GROUP_M=g) for sides in product((64, 128), (64, 128, 256)) for g in groups
    ]
    assert len(set(tiles(many))) == 5
    assert len(tiles(many[:10])) == 5 and len(set(tiles(many[:10])[:2])) == 2


def test_one_of_its_choices_leaves_room_for_an_operand_that_it_missed():
    full = [config(128, 128, warps=warps, stages=5) for warps in (4, 8)]  # 160 KiB each
    small = config(32, 32)
    assert kept([*full, small], SQUARE, top=2)[1] is small


def test_k_is_split_where_the_tiles_are_too_few():
    """64x256 has 4 tiles for 132 cores, and 8192x8192 has 16,384."""
    splits = [config(64, 64, warps=4, SPLIT_K=parts) for parts in (1, 32)]
    assert kept(splits, matmul(64, 256, 32768), top=1) == splits[1:]
    assert kept(splits, matmul(8192, 8192, 2048), top=1) == splits[:1]


def test_a_cluster_shares_its_tile_out():
    """Four stages of 256x256x64 are 256 KiB on one core, and 192 KiB on each of two."""
    alone, shared = (config(256, 256, stages=4, ctas=ctas) for ctas in (1, 2))
    assert kept([alone, shared], SQUARE) == [shared]


def test_narrow_weights_take_less_room():
    """4 x 128 x (16 + 256) x 2 B is 272 KiB. With int8 weights it is 16 + 128 KiB."""
    deep, small = config(16, 256, 128, warps=4, stages=5), config(16, 32, warps=4)
    assert kept([deep, small], matmul(16, 8192, 4096)) == [small]
    assert deep in kept([deep, small], matmul(16, 8192, 4096, b=tensor(4096, 8192, dtype=INT8)))


@pytest.mark.parametrize("shape", [(512, 1024, 2048), (1024, 1024, 1024)])
def test_an_fp32_result_is_not_the_dtype_of_the_inputs(shape):
    m, n, k = shape
    first = {"out": tensor(m, n, dtype=FP32), "x": tensor(m, k), "w": tensor(k, n)}
    problem = product_of(first | {"M": m, "N": n, "K": k}).problem
    assert (problem.dtype, problem.out_element_bytes) == ("bf16", 4)


def test_operands_are_told_by_their_shapes():
    gated = product_of({"gate": tensor(2048, 1024)} | matmul(512, 1024, 2048))
    assert (gated.problem.n, gated.tiles[0].bn) == (2048, 128)
    packed = product_of(matmul(512, 1024, 2048, b=tensor(2048 // 8, 1024, dtype=INT32))).problem
    assert (packed.dtype, packed.b_element_bytes) == ("bf16", 0.5)
    assert product_of(matmul(512, 1024, 2048, b=tensor(1024, 2048).T)).problem.layout == "nt"
    assert product_of(matmul(512, 1024, 2048)).problem.layout == "nn"
    assert product_of(matmul(512, 1024, 2048, scales=tensor(512, 16, dtype=FP32))).has_scales


def test_the_grid_tells_of_a_batch_and_of_persistence():
    arguments = matmul(1024, 1024, 64)  # 256 tiles of 64x64
    assert product_of(arguments | {"grid": (256, 6)}).problem.batch == 6
    assert product_of(arguments | {"grid": lambda meta: (132,)}).programs == [132]
    assert product_of(arguments | {"grid": lambda meta: (meta["ABSENT"],)}).programs is None


@pytest.mark.parametrize(
    ("options", "cause"), [({"top": 0}, "top"), ({"names": {"rows": "R"}}, "rows")]
)
def test_its_own_arguments_are_checked_at_once(options, cause):
    with pytest.raises(hwperf.HwperfError, match=cause):
        hwperf.prune_configs(**options)


sides = st.sampled_from([16, 32, 64, 128, 256])


def named_config(names, sides, stages=4):
    return SimpleNamespace(
        kwargs=dict(zip(names, sides, strict=True)), num_warps=8, num_stages=stages
    )


@pytest.mark.parametrize("stem", ["BLOCK_SIZE_", "BLOCK_", "B"])
def test_the_autotune_hook_finds_the_usual_names(stem):
    names = [stem + side for side in "MNK"]
    small, good, huge = (
        named_config(names, s) for s in ((16, 16, 16), (128, 256, 64), (256, 256, 256))
    )
    prune = hwperf.prune_configs(top=3)["early_config_prune"]
    assert prune([small, huge, good], {"M": 4096, "N": 4096}, K=4096, grid=None) == [good, small]


def test_the_autotune_hook_says_which_name_it_lacks(caplog):
    prune = hwperf.prune_configs(hw="A100")["early_config_prune"]
    configs = [named_config(("BM", "BN", "BK"), (64, 64, 64))]
    assert prune(configs, {"rows": 1, "N": 1, "K": 1}) == configs
    assert 'names={"m": ...}; it has: rows' in caplog.text
