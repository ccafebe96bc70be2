"""The teaching estimate: where one multiply-add's energy goes, by instruction."""

from dataclasses import dataclass, field

from hwperf.hardware.energy import Instruction, Node
from hwperf.hardware.schema import Hardware
from hwperf.model.result import Result


@dataclass(frozen=True)
class InstructionEnergy(Result):
    """Energy per multiply-add. Every operand is priced as a register access."""

    hardware: Hardware = field(repr=False)
    instruction: Instruction
    node: Node = field(repr=False)
    fmas: int
    operands: int
    accumulators: int

    @property
    def math_j(self) -> float:
        return self.node.multiply + self.node.add

    @property
    def operands_j(self) -> float:
        words = self.operands * self.instruction.operand_bytes / 4
        return words / self.fmas * self.node.register_access

    @property
    def accumulator_j(self) -> float:
        return 2 * self.accumulators / self.fmas * self.node.register_access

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
        return sum(self.parts_j.values())

    @property
    def pj_per_fma(self) -> float:
        return self.j_per_fma * 1e12

    @property
    def math_fraction(self) -> float:
        return self.math_j / self.j_per_fma


def instruction_energy(hw: Hardware, instruction: Instruction, node: Node) -> InstructionEnergy:
    m, n, k = instruction.shape
    copies = instruction.copies
    return InstructionEnergy(
        hw, instruction, node, copies * m * n * k, copies * (m * k + k * n), copies * m * n
    )
