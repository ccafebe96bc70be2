"""A language model, from its config.json to the time of its steps."""
