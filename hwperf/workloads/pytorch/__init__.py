"""A PyTorch call, run on tensors that have no data."""
