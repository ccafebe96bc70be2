"""A collective fused with a matmul. It is made of their estimates, and has no constants."""
