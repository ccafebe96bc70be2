"""Limits on the size of input, set far above any real use. docs/formats.md lists them."""

MAX_YAML_BYTES = 1 << 20
MAX_DATA_BYTES = 256 << 20
MAX_ROWS = 250_000  # the estimates of this many rows take under 2 GB of memory
MAX_PASTED_ROWS = 2000  # a table pasted from a tutorial needs a tile search for each row
MAX_YAML_DEPTH = 32
MAX_YAML_ALIASES = 100
MAX_YAML_VALUES = 100_000
MAX_EXTENDS = 16
MAX_NUMBER_LENGTH = 100
MAX_DIMENSION = 1 << 32
MAX_ELEMENTS = 1 << 50
MAX_TILE_SIDE = 1 << 16
MAX_STAGES = 64
MAX_WARPS = 1024
MAX_RANKS = 1 << 20
MAX_CONFIG_BYTES = 16 << 20
MAX_LAYERS = 4096
MAX_TOKENS = 1 << 24  # also limits the number of sequences in a batch
MAX_CASES = 1000  # the most cases that a sweep may hold for each chip
MAX_TRACE_BYTES = 2 << 30  # the size of a trace once it is decompressed
MAX_IMAGE_LINES = 500
MAX_LESSON_BYTES = 1 << 20
MAX_SCRIPT_BYTES = 1 << 24
MAX_CHUNKS = 4096
SMALLEST_QUANTITY = 1e-18
LARGEST_QUANTITY = 1e30
