"""Estimates a language model's memory, prefill and decoding from its config.json."""
