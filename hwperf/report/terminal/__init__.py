"""Renders pages, tables and slides for a terminal, and as screenshots of one."""
