"""Choosing among the configurations of anyone's Triton kernel: see docs/autotuning.md."""
