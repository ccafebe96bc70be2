"""An operation that is spelt wrongly is refused, with the cause."""

import pytest

import hwperf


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


@pytest.mark.parametrize(
    "label",
    [
        "attention:1x8x64x64,causal",
        "causal-attention:1x8x64x64",
        "attention:1x8x64x64,window=9",
        "attention:1x8x64x64,latent=32",
        "attention:1x8x64x64,kv_heads=2,latent=32",
        "attention:1x8x64x64,kv_heads=1",
    ],
)
def test_a_label_leaves_out_what_its_other_settings_imply(label):
    assert list(hwperf.estimate(label).parts_s) == [label]
