"""`hwperf launch`: a grid's limits, indices and occupancy."""
