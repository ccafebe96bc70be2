"""Predict what a GPU or NPU can do, and show the arithmetic.

`__init__.pyi` lists the public API, and docs/python.md describes it. Each name is imported on first
use, so that the command line starts quickly.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name != "__version__"]
