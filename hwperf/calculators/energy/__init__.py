"""`hwperf energy`: the energy of one multiply-add by instruction, and of a whole kernel."""
