"""`hwperf launch`: a grid's limits, indices, occupancy and waves."""
