"""A trace from torch.profiler, read without torch."""
