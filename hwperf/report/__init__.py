"""Turns results into tables, text formats, slides and plots. Start with document.py."""
