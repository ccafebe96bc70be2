"""Calculators that work mostly from a datasheet. Each has a model, a view and often a plot."""
