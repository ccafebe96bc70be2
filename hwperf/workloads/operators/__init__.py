"""The operators that PyTorch runs, and the kernels that CUDA would launch for them."""
