"""Output for a terminal: pages, tables, slides, and images of them."""
