"""Lessons are Markdown files whose commands are run for a chosen chip, and shown as slides."""
