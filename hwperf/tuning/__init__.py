"""An autotuner for any Triton kernel, by Bayesian optimisation. Start at `search.propose`."""
