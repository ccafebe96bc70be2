"""Estimates a PyTorch call without a GPU, by running it on meta tensors, which hold no data."""
