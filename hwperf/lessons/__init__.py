"""Lessons: Markdown files whose commands are run for a chip, and the slides made of them."""
