"""These tests check `hwperf.profile` against FLOPs and bytes that are counted by hand."""

import copy

import pytest
import torch
import transformers
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

import hwperf

BF16 = {"dtype": torch.bfloat16}
META = {"device": "meta", **BF16}


def rows_of(p):
    return p.report().rows


def calls(p, name):
    return sum(row["calls"] for row in rows_of(p) if row["name"] == name)


def mlp(**options):
    return nn.Sequential(
        nn.Linear(1024, 4096, bias=False, **options),
        nn.ReLU(),
        nn.Linear(4096, 512, bias=False, **options),
    )


FIRST, SECOND = 2 * 2048 * 1024 * 4096, 2 * 2048 * 4096 * 512  # on 2,048 rows


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_a_forward_pass_is_the_sum_of_its_operations(device):
    p = hwperf.profile(mlp(device=device, **BF16), torch.empty(2048, 1024, device=device, **BF16))
    parts = [
        hwperf.matmul("2048x4096x1024", layout="nt", timer="graph"),
        hwperf.elementwise(2048 * 4096, dtype="bf16", inputs=1, timer="graph"),
        hwperf.matmul("2048x512x4096", layout="nt", timer="graph"),
    ]
    assert [row["module"] for row in rows_of(p)] == [f"Sequential.{n}" for n in range(3)]
    assert [row["time_s"] for row in rows_of(p)] == pytest.approx([e.time_s for e in parts])
    assert p.flops == FIRST + SECOND
    assert p.peak_share == pytest.approx((FIRST + SECOND) / 989.4e12 / p.time_s, rel=1e-3)
    assert p.bound_time_s < p.band_s[0] < p.time_s < p.band_s[1]


def test_the_backward_pass_is_put_down_to_its_modules():
    model, x = mlp(**META), torch.empty(2048, 1024, **META)
    p = hwperf.profile(lambda: model(x).sum().backward())
    products = [row["module"] for row in rows_of(p) if row["backward"] and row["name"] == "mm"]
    assert products == ["Sequential.2", "Sequential.2", "Sequential.0"]  # x needs no gradient
    assert p.flops == 2 * FIRST + 3 * SECOND


def test_peak_memory_counts_what_is_alive_at_once():
    model, x = mlp(**META), torch.empty(2048, 1024, **META)
    with torch.no_grad():
        p = hwperf.profile(model, x)
    weights, hidden = 1024 * 4096 + 4096 * 512, 2048 * 4096
    assert p.peak_memory_bytes == 2 * (weights + x.numel() + 2 * hidden)  # around the ReLU
    assert p.fits
    huge = hwperf.profile(model, torch.empty(1 << 24, 1024, **META))
    assert not huge.fits and "does not fit" in str(huge)


def test_a_large_tensor_is_never_allocated():
    p = hwperf.profile(lambda: torch.ones(1 << 20, 1 << 20, device="cuda") * 2)
    assert p.peak_memory_bytes == 2 * 4 << 40


@pytest.mark.parametrize(
    ("make", "update"),
    [
        (torch.optim.AdamW, "_foreach_addcdiv_"),
        (lambda weights: torch.optim.AdamW(weights, fused=True), "_fused_adamw_"),
        (lambda weights: torch.optim.SGD(weights, 0.1, 0.9), "_foreach_add_"),
    ],
)
def test_a_training_step_changes_nothing_of_the_users(make, update):
    model = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8), nn.Dropout())
    optimiser, x = make(model.parameters()), torch.randn(4, 8)

    def step():
        optimiser.zero_grad()
        model(x).square().sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()

    def state():
        gradients = [weight.grad for weight in model.parameters()]
        return [model.state_dict(), optimiser.state_dict()["state"], gradients]

    for _run in range(2):  # before the optimiser has any state, and after
        before, random = copy.deepcopy(state()), torch.get_rng_state()
        p = hwperf.profile(step)
        torch.testing.assert_close(state(), before, rtol=0, atol=0)
        assert torch.equal(torch.get_rng_state(), random)
        assert calls(p, update) and calls(p, "_foreach_norm") and not p.unpriced  # as on CUDA
        step()


def test_a_call_that_fails_leaves_torch_as_it_was():
    model = nn.Linear(4, 4)
    with pytest.raises(RuntimeError):
        hwperf.profile(model, torch.ones(3, 5))
    assert model(torch.ones(4)).device.type == "cpu"
    assert calls(hwperf.profile(model, torch.ones(3, 4)), "addmm") == 1


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_what_cuda_fuses_is_priced_fused(mode):
    def layer(x):
        x = functional.scaled_dot_product_attention(x, x, x, dropout_p=0.1, is_causal=True)
        return functional.rms_norm(functional.layer_norm(functional.dropout(x), [64]), [64])

    with mode():
        p = hwperf.profile(layer, torch.empty(2, 8, 1024, 64, **BF16))
    assert [row["spelling"].split(":")[0] for row in rows_of(p)] == [
        "attention",
        "elementwise",
        "layernorm",
        "rmsnorm",
    ]
    assert p.flops == pytest.approx(4 * 2 * 8 * 1024 * 1024 * 64 / 2, rel=2e-3)


def test_autocast_reaches_the_tensor_cores():
    model, x = mlp(device="meta"), torch.empty(2048, 1024, device="meta")

    def mixed():
        with torch.autocast("cuda", **BF16):
            model(x)

    dtypes = [
        {row["spelling"].split("dtype=")[1] for row in rows_of(p) if row["name"] == "mm"}
        for p in (hwperf.profile(model, x), hwperf.profile(mixed))
    ]
    assert dtypes == [{"fp32"}, {"bf16"}]


@pytest.mark.parametrize("reentrant", [True, False])
def test_a_checkpoint_runs_the_forward_pass_again(reentrant):
    model, x = mlp(**BF16), torch.empty(2048, 1024, requires_grad=True, **BF16)
    p = hwperf.profile(lambda: checkpoint(model, x, use_reentrant=reentrant).sum().backward())
    # The newer kind stops as soon as it has the last layer's input.
    assert p.flops == 4 * FIRST + (4 if reentrant else 3) * SECOND
    assert x.grad is None and model[0].weight.grad is None


def test_an_autograd_function_of_the_users():
    class Square(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x @ x

        @staticmethod
        def backward(ctx, gradient):
            return gradient @ ctx.saved_tensors[0]

    x = torch.ones(64, 64, requires_grad=True)
    assert hwperf.profile(lambda: Square.apply(x).sum().backward()).flops == 2 * 2 * 64**3
    assert x.grad is None


def test_small_integers_keep_their_values_and_a_guess_is_named():
    def repeat(x, times):
        for _time in range(int(times.sum())):
            x = x @ x

    x = torch.empty(2048, 2048, **META)
    known = hwperf.profile(repeat, x, torch.tensor([2, 3]))
    assert calls(known, "mm") == 5 and "another path" not in str(known)
    assert "another path" in " ".join(str(hwperf.profile(repeat, x, x)).split())


def test_an_operator_without_a_rule_is_listed_with_its_share():
    p = hwperf.profile(lambda x: torch.fft.rfft(x @ x), torch.empty(512, 512))
    assert list(p.unpriced) == ["_fft_r2c"] and 0 < p.unpriced["_fft_r2c"] < 1
    assert sum(row["share"] for row in rows_of(p)) == pytest.approx(1)
    assert "_fft_r2c (" in str(p)


def test_small_kernels_wait_for_the_host():
    small, large = (hwperf.profile(mlp(**META), torch.empty(n, 1024, **META)) for n in (8, 1 << 16))
    assert small.launch_bound and "Eager launches set the pace" in str(small)
    assert not large.launch_bound


def test_a_convolution_and_its_two_gradients():
    conv, x = nn.Conv2d(16, 32, 3, padding=1), torch.empty(8, 16, 28, 28, requires_grad=True)
    p = hwperf.profile(lambda: conv(x).sum().backward())
    assert p.flops == 3 * 2 * (8 * 28 * 28) * 32 * (16 * 3 * 3)


SIZES = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4, "vocab_size": 99}


@pytest.mark.parametrize("device", ["cpu", "meta"])
@pytest.mark.parametrize(
    ("kind", "more"),
    [
        ("llama", {"intermediate_size": 128}),
        ("gpt2", {}),
        ("opt", {"ffn_dim": 128, "word_embed_proj_dim": 64}),
        ("bert", {"intermediate_size": 128, "is_decoder": True}),
        ("mixtral", {"intermediate_size": 128, "num_key_value_heads": 2}),
    ],
)
def test_hugging_face_models_train_unpatched_in_every_layer(kind, more, device):
    with torch.device(device):
        config = transformers.AutoConfig.for_model(kind, **SIZES, **more)
        model = transformers.AutoModelForCausalLM.from_config(config, **BF16).train()
        tokens = torch.randint(3, 99, (2, 32))
    p = hwperf.profile(lambda: model(tokens, labels=tokens).loss.backward())
    fused = "_scaled_dot_product_cudnn_attention"
    assert calls(p, fused) == calls(p, fused + "_backward") == 3
    assert sum(p.unpriced.values()) < 0.1
    assert all(weight.grad is None for weight in model.parameters())


def test_keywords_go_to_the_call_and_every_kind_of_chip_answers():
    x = torch.empty(8192, 8192, **META)
    times = [hwperf.profile(torch.mm, x, mat2=x, hw=hw).time_s for hw in ("H100", "910B2", "T4")]
    assert times == sorted(times)


def test_it_shows_in_a_notebook_and_on_the_roofline():
    p = hwperf.profile(mlp(**META), torch.empty(2048, 1024, **META))
    assert "<table>" in p._repr_html_() and "Peak memory" in p._repr_html_()
    assert p.plot()._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "message"), [("model", "no module or function"), (lambda: 1, "no tensor operation")]
)
def test_nothing_to_trace_is_an_error(call, message):
    with pytest.raises(hwperf.HwperfError, match=message):
        hwperf.profile(call)
