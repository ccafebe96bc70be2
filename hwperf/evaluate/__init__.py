"""Measurement and calibration files: reading them, scoring the model, fitting it."""
