"""What estimates share: cost, memory, waves, occupancy, power and constants. All of it is pure."""
