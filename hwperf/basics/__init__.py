"""Helpers for every layer: units, errors, translation, and the parsers of users' input."""
