"""Units, errors, and the readers of what users type and save."""
