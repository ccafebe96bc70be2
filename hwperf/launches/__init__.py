"""What one launch of anyone's Triton kernel does, how long it takes, and what is wrong with it."""
