"""`hwperf tile`: what a tile reuses, and whether it fits a core."""
