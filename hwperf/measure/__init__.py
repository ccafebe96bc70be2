"""Devices, timers and energy meters. The kernels that they measure are in `hwperf.ops`."""
