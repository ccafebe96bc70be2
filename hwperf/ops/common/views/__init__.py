"""The views that several operations share."""
