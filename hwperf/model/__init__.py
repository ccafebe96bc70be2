"""Pure functions from hardware and a workload to a frozen result."""
