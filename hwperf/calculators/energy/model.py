"""Why tensor cores save energy. `InstructionEnergy.j_per_fma` holds the formula."""

import math
from dataclasses import dataclass, field

from hwperf.hardware.energy import Instruction, Node
from hwperf.hardware.spec import Hardware
from hwperf.report.result import Result

_REGISTER_BYTES = 4


@dataclass(frozen=True)
class InstructionEnergy(Result):
    """The energy of one fused multiply-add (FMA) within an instruction of shape M x N x K."""

    hardware: Hardware = field(repr=False)
    instruction: Instruction
    node: Node = field(repr=False)

    @property
    def used_by_hardware(self) -> bool:
        return self.instruction.name == self.hardware.matrix.instruction

    @property
    def fmas(self) -> int:
        return self.instruction.copies * math.prod(self.instruction.shape)

    @property
    def math_j(self) -> float:
        return self.node.multiply + self.node.add

    @property
    def operand_reads_per_fma(self) -> float:
        m, n, k = self.instruction.shape
        return (m * k + k * n) / (m * n * k)

    @property
    def accumulator_accesses_per_fma(self) -> float:
        """Each accumulator is read once and written once for all of its K multiply-adds."""
        return 2 / self.instruction.shape[2]

    @property
    def operands_j(self) -> float:
        registers = self.operand_reads_per_fma * self.instruction.operand_bytes / _REGISTER_BYTES
        return registers * self.node.register_access

    @property
    def accumulator_j(self) -> float:
        return self.accumulator_accesses_per_fma * self.node.register_access

    @property
    def instruction_j(self) -> float:
        return self.node.instruction / self.fmas

    @property
    def parts_j(self) -> dict[str, float]:
        return {
            "math": self.math_j,
            "operands": self.operands_j,
            "accumulator": self.accumulator_j,
            "instruction": self.instruction_j,
        }

    @property
    def j_per_fma(self) -> float:
        """Returns the energy of one FMA: its arithmetic, and its share of the overheads.

            energy = multiply + add + (operand words + 2 * M * N) * register access / (M * N * K)
                     + instruction issue / FMAs per instruction
            operand words = (M * K + K * N) * operand bytes / 4

        A larger instruction reuses each operand more, and spreads one issue over more FMAs. The
        default energies are Horowitz's for 45 nm (ISSCC 2014), plus two assumed in specs/energy.

        This is for teaching, and does not predict a real chip. It counts every operand as a
        register access, although wgmma reads B from shared memory, and every multiply as fp16.
        """
        return sum(self.parts_j.values())

    @property
    def pj_per_fma(self) -> float:
        return self.j_per_fma * 1e12

    @property
    def math_fraction(self) -> float:
        return self.math_j / self.j_per_fma
