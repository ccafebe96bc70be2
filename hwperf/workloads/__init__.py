"""Whole models: each is broken down into kernels, whose estimates are then added up."""
