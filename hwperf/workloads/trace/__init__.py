"""Reads a torch.profiler trace without torch, and compares it with the estimates."""
