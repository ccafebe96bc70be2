"""The fitted constants: what each means, where a fit starts, and which kernels use it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

Values = Mapping[str, float]


@dataclass(frozen=True)
class Constant:
    """A fit starts at `start` and stays between `low` and `high`. Cycles are at the top clock."""

    start: float
    low: float
    high: float
    meaning: str


CONSTANTS = {
    "launch_cold_s": Constant(5e-6, 1e-7, 1e-3, "launch and timer cost under the cold timer"),
    "launch_graph_s": Constant(2e-6, 1e-7, 1e-3, "launch cost in a graph replay"),
    "dram_efficiency": Constant(0.88, 0.2, 1, "share of the datasheet bandwidth that streams"),
    "write_efficiency": Constant(0.9, 0.2, 2, "rate of writes, relative to reads"),
    "l2_efficiency": Constant(1, 0.1, 2, "share of L2 bandwidth; multicast lifts it above 1"),
    "l2_usable_share": Constant(0.55, 0.25, 1.5, "working set, over L2's size, that half misses"),
    "dirty_share": Constant(0.3, 0.01, 1, "write-backs that the flush leaves, per byte read"),
    "straddle_cost": Constant(0.4, 0.01, 4, "cost of the unused part of a straddled cache line"),
    "narrow_load_cycles": Constant(1, 0.01, 100, "cycles per 32 loads narrower than 16 bytes"),
    "matrix_efficiency": Constant(0.9, 0.05, 1, "share of the multiplying unit's rate"),
    "warp_mma_efficiency": Constant(0.5, 0.05, 1, "the same for mma.sync on a wgmma chip"),
    "shared_efficiency": Constant(1, 0.2, 2, "share of shared-memory bandwidth"),
    "load_latency_cycles": Constant(1000, 50, 2e4, "from requesting a stage to using it"),
    "first_miss_cycles": Constant(400, 1, 2e4, "extra wait for the first bytes from DRAM"),
    "step_cycles": Constant(100, 1, 5e3, "barrier and loop cost of a k step"),
    "block_cycles": Constant(500, 1, 1e5, "prologue and drain of one block"),
    "fill_cost": Constant(1, 0.01, 8, "cost of each stage's worth of prologue loads"),
    "store_bytes_per_clock": Constant(24, 1, 128, "rate at which one core stores its result"),
    "spill_cycles": Constant(5, 0.1, 100, "cycles a k step for each spilled register of a warp"),
    "split_cycles": Constant(4000, 50, 1e5, "fixed cost of adding up split-K partial sums"),
    "pipe_overlap": Constant(6, 1, 16, "exponent of the soft maximum over a step's resources"),
    "epilogue_overlap": Constant(1.3, 1, 8, "exponent between a main loop and an epilogue"),
    "flop_energy_j": Constant(1.9e-12, 1e-14, 1e-11, "energy of a 16-bit FLOP at the top clock"),
    "l2_byte_energy_j": Constant(2e-11, 1e-13, 3e-10, "energy of a byte from L2"),
    "burst_s": Constant(3e-4, 2e-5, 1e-2, "overdraft, in seconds at the cap, that half throttles"),
    "dispatch_cycles": Constant(1, 0.05, 1e3, "cycles between two block starts, chip-wide"),
    "block_bytes_per_clock": Constant(40, 4, 256, "rate at which one core streams"),
    "launch_s": Constant(5e-6, 1e-7, 1e-3, "cost of starting a collective"),
    "hop_s": Constant(0.8e-6, 5e-8, 1e-4, "latency of one step between two ranks of a node"),
    "link_efficiency": Constant(0.75, 0.1, 1, "share of the link's rate that carries payload"),
    "copy_efficiency": Constant(0.3, 0.01, 1, "share of a link's time that a local copy takes"),
    "ll_share": Constant(0.25, 0.02, 0.5, "bandwidth of the LL protocol, relative to Simple"),
    "ll128_share": Constant(0.75, 0.2, 0.94, "bandwidth of LL128, relative to Simple"),
    "ll128_setup_s": Constant(8e-6, 1e-7, 1e-3, "extra latency of LL128"),
    "simple_setup_s": Constant(2e-5, 1e-7, 1e-3, "extra latency of Simple"),
    "direct_setup_s": Constant(8e-6, 1e-7, 1e-3, "extra latency of Simple between two peers"),
    "switch_efficiency": Constant(0.64, 0.1, 1, "share of the link's rate when the switch adds"),
    "static_w": Constant(120, 5, 1000, "power with the clocks up and no work"),
    "matrix_flop_j": Constant(5e-13, 1e-14, 1e-11, "sustained energy of a 16-bit matrix FLOP"),
    "vector_flop_j": Constant(9e-12, 1e-13, 1e-10, "sustained energy of an fp32 vector FLOP"),
    "shared_byte_j": Constant(4e-12, 1e-13, 1e-10, "sustained energy of a shared-memory byte"),
    "l2_byte_j": Constant(3e-11, 1e-12, 3e-10, "sustained energy of an L2 byte"),
    "dram_byte_j": Constant(9e-11, 1e-11, 1e-9, "sustained energy of a DRAM byte"),
}


@dataclass(frozen=True)
class Family:
    """Kernels that share constants. What a family does not fit comes from its parent.

    Constants that are not `portable` describe one architecture's kernels; no other borrows them.
    """

    fitted: tuple[str, ...]
    parent: str | None = None
    portable: bool = True


def _family(names: str, parent: str | None = None, portable: bool = True) -> Family:
    return Family(tuple(names.split()), parent, portable)


_MEMORY = "launch_cold_s launch_graph_s dram_efficiency l2_efficiency l2_usable_share dirty_share"
_TILED = (
    f"{_MEMORY} straddle_cost matrix_efficiency load_latency_cycles block_cycles pipe_overlap "
    "epilogue_overlap flop_energy_j"
)
_LIBRARY = (
    f"{_TILED} write_efficiency first_miss_cycles step_cycles store_bytes_per_clock split_cycles "
    "burst_s"
)
_VARIANT = (
    "launch_cold_s matrix_efficiency l2_efficiency load_latency_cycles step_cycles block_cycles "
    "store_bytes_per_clock split_cycles"
)
# A parent comes before its children, which is the order of fitting.
FAMILIES = {
    "elementwise": _family(
        f"{_MEMORY} dispatch_cycles block_cycles block_bytes_per_clock pipe_overlap"
    ),
    "library": _family(_LIBRARY),
    "library_tf32": _family(_LIBRARY, "library", portable=False),
    "library_fp32": _family(_VARIANT, "library"),
    "library_fp8": _family(_VARIANT, "library"),
    "library_unaligned": _family(f"{_VARIANT} narrow_load_cycles", "library"),
    "triton": _family(
        f"{_TILED} warp_mma_efficiency shared_efficiency fill_cost spill_cycles "
        "l2_byte_energy_j burst_s narrow_load_cycles"
    ),
    "tuned": _family(
        f"{_TILED} warp_mma_efficiency shared_efficiency step_cycles store_bytes_per_clock "
        "split_cycles l2_byte_energy_j burst_s"
    ),
    "collective": _family(
        "launch_s hop_s link_efficiency copy_efficiency ll_share ll128_share ll128_setup_s "
        "simple_setup_s direct_setup_s switch_efficiency"
    ),
    "energy": _family("static_w matrix_flop_j vector_flop_j shared_byte_j l2_byte_j dram_byte_j"),
}
STARTS = {name: constant.start for name, constant in CONSTANTS.items()}


@dataclass(frozen=True)
class Band:
    """Error on rows that a fit did not see. Nine in ten lay within `low` to `high` x estimate."""

    rows: int
    mean_abs_error: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Constants:
    """One family's values for one chip, and how far they can be trusted.

    `bands` are by timer; `validated` names the timers whose band was found on this very chip.
    """

    family: str
    values: Values = field(repr=False)
    origin: str
    bands: Mapping[str, Band] = field(default_factory=dict, repr=False)
    validated: frozenset[str] = frozenset()

    def band(self, timer: str) -> Band | None:
        return self.bands.get(timer) or next(iter(self.bands.values()), None)

    def interval(self, value: float | None, timer: str) -> tuple[float | None, float | None]:
        band = self.band(timer)
        if value is None or band is None:
            return None, None
        return value * min(1, band.low), value * max(1, band.high)


Lookup = Callable[[str], Constants]  # from a family's name
