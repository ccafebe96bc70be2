"""Real kernels on real devices. Only this package imports torch and Triton."""
