"""The package's version. It lives in the lowest layer so that every layer can import it."""

__version__ = "0.1.0"
