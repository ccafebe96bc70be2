"""Limits on input, far above real use. docs/formats.md lists them."""

MAX_YAML_BYTES = 1 << 20
MAX_DATA_BYTES = 256 << 20
MAX_ROWS = 250_000  # their estimates take under 2 GB
MAX_PASTED_ROWS = 2000  # of a tutorial's table, where each costs a search for the best tile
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
MAX_TOKENS = 1 << 24  # also of sequences in a batch
MAX_CASES = 1000  # of a sweep, for each chip
MAX_TRACE_BYTES = 2 << 30  # once unpacked
MAX_IMAGE_LINES = 500
MAX_LESSON_BYTES = 1 << 20
MAX_CHUNKS = 4096
SMALLEST_QUANTITY = 1e-18
LARGEST_QUANTITY = 1e30
