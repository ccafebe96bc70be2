"""Rules that turn each PyTorch operator into the kernels that CUDA would launch for it."""
