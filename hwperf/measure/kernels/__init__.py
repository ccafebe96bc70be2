"""Triton kernels. Import them after `open_device`, which decides whether they are interpreted."""
