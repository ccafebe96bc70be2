"""The pagination, layout and formula typesetting that slide decks share."""
