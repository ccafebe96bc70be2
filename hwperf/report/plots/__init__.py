"""Plots. matplotlib is imported only when one is asked for."""
