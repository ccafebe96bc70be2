"""The kinds of matmul, convolutions, experts, elementwise work, reductions, and their sums."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.hardware.catalogue import shipped
from tests.conftest import spawn

BANDWIDTH, CLOCK_HZ = 3.35e12, 1.98e9  # of an H100


@pytest.mark.parametrize(
    ("spelling", "flops", "moved"),
    [
        ("matmul:2x3x5,batch=7", 7 * 60, 7 * (10 + 15 + 6) * 2),
        ("matmul:2x4x6,b_dtype=int4,out_dtype=fp32", 96, 12 * 2 + 24 / 2 + 8 * 4),
        ("matmul:2x4x6,a_dtype=fp8,bias", 96, 12 + (24 + 4 + 8) * 2),
        ("matmul:20x4x6,groups=8", 960, (120 + 8 * 24 + 80) * 2),
        ("matmul:2x4x6,groups=8", 96, (12 + 2 * 24 + 8) * 2),  # six of the groups get no row
        # ResNet-50's first layer has 118 million multiply-adds.
        ("conv:1x3x64x224x7,stride=2", 2 * 118_013_952, (3 * 224**2 + 9408 + 64 * 112**2) * 2),
        ("conv:1x8x8x10x3,groups=8,padding=0,width=6", 2 * 8 * 32 * 9, (480 + 72 + 256) * 2),
        ("conv:1x8x4x10x1,stride=2", 2 * 25 * 32, (8 * 25 + 32 + 4 * 25) * 2),
        # One token of Mixtral reads two experts of 3 x 4,096 x 14,336 weights.
        ("experts:1x4096x14336x8x2", 2 * 352_321_536, (352_321_536 + 2 * 4096) * 2),
        ("elementwise:100,inputs=3,out_dtype=bf16", 100, 100 * (12 + 2)),
        ("elementwise:100,inputs=0", 100, 400),
        ("reduction:10x100,along=columns", 1000, 1100 * 4),
    ],
)
def test_flops_and_bytes(rows, spelling, flops, moved):
    (row,) = rows(f"roofline --op {spelling}")
    assert (row["flops"], row["bytes"]) == (flops, moved)


def test_narrow_weights_speed_up_a_skinny_matmul_and_slow_a_square_one(as_json):
    def over_bf16(shape, stored):
        return hwperf.matmul(shape, b_dtype=stored).time_s / hwperf.matmul(shape).time_s

    assert 0.5 < over_bf16("16x28672x8192", "int8") < 0.65
    assert 0.25 < over_bf16("16x28672x8192", "int4") < 0.45
    assert 1 < over_bf16("2048x2048x4096", "int4") < 1.2
    answer = as_json("matmul 16x4096x4096 --b-dtype int4")
    assert "No measurement backs" in answer.notes and not answer.rows[0]["validated"]


def test_fp8_must_be_turned_unless_it_lies_along_k(as_json):
    """A step of a 128x128 tile takes 128 x 128 bytes of B out of shared memory and back."""

    def issue_terms(options):
        steps = as_json(f"matmul 4096x4096x4096 --dtype fp8 --explain {options}").json["steps"]
        return [step["terms"]["converting"] for step in steps if step["name"] == "issue"]

    assert issue_terms("--layout nn --set library_tiles=[128x128]") == [2 * 128 * 128 / 128]
    assert (
        issue_terms("--layout nt") == issue_terms("") == issue_terms("--layout nn --hw B200") == []
    )
    nt, nn = (hwperf.matmul("4096x4096x4096", dtype="fp8", layout=x) for x in ("nt", "nn"))
    assert nn.time_s > 1.1 * nt.time_s
    assert "transposing load" in as_json("matmul 64x64x64 --dtype fp8 --layout nn").notes


def test_a_transposed_a_must_be_aligned_along_m():
    def limiter(shape, layout):
        return hwperf.matmul(shape, layout=layout).limiter

    assert limiter("4095x4096x4096", "tn") == limiter("4096x4096x4095", "tt") == "alignment"
    assert "alignment" not in (limiter("4095x4096x4096", "nn"), limiter("4096x4096x4095", "tn"))


def test_experts_read_only_the_weights_that_get_a_token():
    one, many = (hwperf.experts((tokens, 4096, 14336, 8, 2)).time_s for tokens in (1, 16))
    assert many == approx(8 * 3 * 4096 * 14336 * 2 / BANDWIDTH, rel=0.3)
    assert many / one == approx(8 / 2, rel=0.2)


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


def test_only_contiguous_elementwise_work_reaches_the_bandwidth():
    def share(**options):
        estimate = hwperf.elementwise(2**26, dtype="bf16", **options)
        return estimate.bound_time_s / estimate.time_s

    assert share() > 0.8 > 0.6 > share(pattern="strided") > share(pattern="transposed")


def test_a_reduction_with_few_results_is_shared_among_blocks():
    """One block would take milliseconds."""
    for shape, along in (("1x2^26", "rows"), ("2^18x256", "columns"), ("8192x8192", "rows")):
        estimate = hwperf.reduction(shape, along=along)
        assert 1 < estimate.time_s / (2**28 / BANDWIDTH) < 3


sizes = st.integers(1, 40) | st.integers(1, 64).map(lambda n: 32 * n)


@given(st.tuples(sizes, sizes, sizes), st.sampled_from(shipped()), st.data())
def test_no_estimate_beats_its_bound(shape, hw, data):
    (a, b, c), pick = shape, lambda *choices: data.draw(st.sampled_from(choices))
    spellings = (
        f"matmul:{a}x{b}x{c},groups={pick(2, 64)},layout={pick('tn', 'tt')},b_dtype=int4,bias",
        f"conv:{a}x{b}x{c}x{pick(7, 56)}x{pick(1, 3)},stride={pick(1, 2)}",
        f"conv:{a}x{b}x{b}x14x3,groups={b},layout=nhwc",
        f"experts:{a}x{4 * b}x{c}x128x{pick(1, 8, 100)}",
        f"elementwise:{a * b * c},inputs={pick(0, 2)},pattern={pick('contiguous', 'strided')}",
        f"reduction:{a * b}x{c},along={pick('rows', 'columns')}",
        f"{pick('rmsnorm', 'layernorm')}:{a * b}x{c}",
    )
    for estimate, _count in hwperf.estimate(*spellings, hw=hw).terms:
        assert estimate.time_s > estimate.bound_time_s, estimate.problem.label
        assert sum(estimate.parts_s.values()) == approx(estimate.time_s)
        assert estimate.band_s[0] <= estimate.time_s <= estimate.band_s[1]


MIXED = """Layer,count,op,dtype,rows,cols,batch,heads,q_len,head_dim,causal,\
in_channels,out_channels,side,kernel
[red]norm,65,rmsnorm,bf16,2048,4096,,,,,,,,,
=注意力,32,attention,,,,1,32,2048,128,1,,,,
,,conv,,,,8,,,,,64,64,56,3
"""


def test_estimate_keeps_labels_and_counts(as_json, cli, written):
    path = written("model.csv", MIXED)
    answer = as_json("estimate add:2^20,count=0.5,label=softmax softmax:9x9 --shapes", path)
    tallies = [("softmax", 0.5), (None, 1), ("[red]norm", 65), ("=注意力", 32), (None, 1)]
    assert [(r["label"], r["count"]) for r in answer.rows] == tallies
    norm, attention = answer.rows[2:4]
    assert norm["time_s"] == hwperf.rmsnorm("2048x4096", dtype="bf16").time_s
    assert attention["time_s"] == hwperf.attention("1x32x2048x128", causal=True).time_s
    whole_s = sum(r["count"] * r["time_s"] for r in answer.rows)
    assert answer.json["total"]["time_s"] == approx(whole_s) and "Ignored" not in answer.notes
    assert norm["share"] == approx(65 * norm["time_s"] / whole_s)
    assert "65 × [red]norm" in cli("estimate --shapes", path).text
    assert "[red]norm" in hwperf.estimate(shapes=path).parts_s


@pytest.mark.parametrize("form", ["csv", "json"])
def test_an_answer_reads_back_as_the_same_cases(cli, rows, written, form):
    command = (
        "estimate attention:2x8x1x576,latent=512,kv_len=999,count=3 causal-attention:1x4x99x64 "
        "attention:1x8x512x64,bm=64,bn=32,window=9 conv:2x8x8x9x3,padding=0,layout=nhwc,label=a "
        "matmul:99x64x64,groups=4,b_dtype=int8,bias elementwise:99,inputs=0 experts:9x64x64x8x2 "
        "all-reduce:8MiBx8,count=2,label=sum reduction:9x9,along=columns "
        "attention:1x1x9x16,backend=naive"
    )
    saved = written(f"saved.{form}", cli(command, "--format", form).out)
    assert rows("estimate --shapes", saved) == rows(command)
    assert [(r["label"], r["count"]) for r in rows(command) if "ranks" in r] == [("sum", 2)]


def test_a_column_may_mean_what_its_operation_needs(rows, written):
    table = "op,rows_or_batch,cols_or_seq,heads,head_dim,backend\n"
    table += "softmax,9,64,,,\nattention,2,64,8,64,sdpa-default"
    softmax, attention = rows("estimate --shapes", written("x.csv", table))
    assert (softmax["rows"], softmax["cols"], attention["batch"], attention["q_len"]) == (
        9,
        64,
        2,
        64,
    )


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("conv:1x8x8x9x3,strid=2", "Did you mean stride?"),
        ("conv:1x8x8x9x3,groups=3", "do not divide evenly among 3 groups"),
        ("conv:1x8x8x2x5,padding=0", "larger than the padded image"),
        ("conv:1x8x8x9x3,layout=nt", "Unknown layout"),
        ("conv:1x8x8x9", "conv:NxCxKxHxR"),
        ("experts:1x8x8x2x3", "cannot go to 3 of 2"),
        ("add:8,count=0", "above zero"),
        ("add:8,count=1,repeats=2", "given twice"),
        ("softmax:8x8,causal", "Unknown setting"),
        ("matmul:8x8x8,groups=0", "groups"),
    ],
)
def test_a_bad_spelling_names_its_cause(refusal, spelling, cause):
    assert cause in refusal("estimate", spelling)


def test_torch_runs_alone_where_there_is_no_kernel_of_ours():
    command = "measure --kernel conv,reduction,elementwise --layout nhwc --format json"
    answer = spawn(command, env={"TRITON_INTERPRET": "1"})
    assert {(r["provider"], r["correct"]) for r in answer.rows} == {("torch", True)}
    assert "torch runs alone" in answer.notes and answer.rows[0]["layout"] == "nhwc"
