"""Readers of what Triton's compiler writes: its IRs, and the machine code."""
