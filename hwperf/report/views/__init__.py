"""One module a command: its rows, tables, verdict and working."""
