"""`hwperf tile`: how much a tile reuses its operands, and whether it fits on a core."""
