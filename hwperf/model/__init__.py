"""The formulas that all estimates share: waves, streaming, L2, occupancy and the power cap."""
