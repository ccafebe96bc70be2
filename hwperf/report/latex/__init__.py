"""Renders pages as LaTeX fragments, and slides as Beamer decks."""
