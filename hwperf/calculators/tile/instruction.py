"""The instruction that Triton multiplies a tile with."""

from hwperf.basics.words import Keyword
from hwperf.calculators.tile.config import TileConfig
from hwperf.hardware.parts import Pipeline
from hwperf.hardware.schema import Hardware


class Instruction(Keyword):
    FMA = "fma"  # on the vector unit
    WIDENED_FMA = "widened fma"  # the same in fp32, where Triton leaves the matrix unit idle
    MMA = "mma"  # by one warp: mma.sync, or AMD's MFMA
    WGMMA = "wgmma"
    TCGEN05 = "tcgen05"
    CUBE = "cube"

    @property
    def reads_shared_memory(self) -> bool:
        """Whether it takes its operands from shared memory while it runs."""
        return self in (Instruction.WGMMA, Instruction.TCGEN05)

    @property
    def accumulates_in_registers(self) -> bool:
        return self not in (Instruction.TCGEN05, Instruction.CUBE)


def instruction_for(hw: Hardware, tile: TileConfig, dtype: str) -> Instruction:
    if dtype not in hw.matrix.fma_per_clock:
        return Instruction.FMA
    if not hw.triton_uses_matrix_unit:
        return Instruction.WIDENED_FMA
    if hw.pipeline is Pipeline.CUBE:
        return Instruction.CUBE
    if tile.bm % 64 == 0 and dtype != "fp64":
        if hw.pipeline is Pipeline.WARPGROUP and tile.warps % 4 == 0:
            return Instruction.WGMMA
        if hw.pipeline is Pipeline.TENSOR_MEMORY and tile.warps in (4, 8):
            return Instruction.TCGEN05
    return Instruction.MMA
