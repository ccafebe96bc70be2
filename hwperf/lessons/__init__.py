"""Lessons: the ordinary commands' reports, each under a few words of introduction."""
