"""Output as LaTeX: fragments and Beamer decks."""
