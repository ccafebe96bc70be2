"""What the slide decks of all formats share."""
