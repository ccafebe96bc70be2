"""Output as HTML: pages, notebook cells and slide decks."""
