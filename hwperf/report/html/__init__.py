"""Renders pages, notebook cells and slide decks as HTML."""
