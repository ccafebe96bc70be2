"""Compiling hwperf's kernels for chips that are not there: `make targets`."""
