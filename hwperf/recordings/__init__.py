"""Measured times: taking them, storing them, reading others', and showing them beside the model."""
