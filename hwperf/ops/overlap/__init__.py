"""A collective overlapped with a matmul. It builds on their estimates, and fits no constants."""
