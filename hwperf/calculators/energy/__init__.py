"""`hwperf energy`: one multiply-add's energy by instruction, and a whole kernel's."""
