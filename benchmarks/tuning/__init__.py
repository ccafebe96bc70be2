"""Kernels of the kinds that people autotune, their recorded times, and how well hwperf picks."""
