"""Runs a script that was written for a GPU or an NPU, and records its Triton launches."""
