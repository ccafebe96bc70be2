"""`energy`: the teaching estimate, by instruction."""

from collections.abc import Sequence

from hwperf.model.instruction_energy import InstructionEnergy
from hwperf.report import words
from hwperf.report.document import Page, Report, Row, Table, one_page
from hwperf.report.working import Working


def _is_own(e: InstructionEnergy) -> bool:
    return e.instruction.name == e.hardware.matrix.instruction


def _row(e: InstructionEnergy) -> Row:
    return {
        "hardware": e.hardware.name, "node": e.node.name, "instruction": e.instruction.name,
        "used_by_hardware": _is_own(e), "fmas": e.fmas, "pj_per_fma": e.pj_per_fma,
        "j_per_fma": e.j_per_fma, "math_fraction": e.math_fraction,
        **{f"{part}_j": joules for part, joules in e.parts_j.items()},
    }  # fmt: skip


def _cells(e: InstructionEnergy) -> list[str]:
    *parts, fetch = (joules * 1e12 for joules in e.parts_j.values())
    return [
        e.instruction.name + " *" * _is_own(e), e.instruction.hardware, f"{e.fmas:,}",
        *(f"{part:.2f}" for part in parts), f"{fetch:.4f}", f"{e.pj_per_fma:.2f}",
        words.percent(e.math_fraction),
    ]  # fmt: skip


def _verdict(results: Sequence[InstructionEnergy]) -> list[str]:
    scalar = results[0]
    own = next(filter(_is_own, results), min(results, key=lambda e: e.j_per_fma))
    lines = [
        f"{scalar.instruction.name} spends {scalar.math_fraction:.0%} of its energy on math; the "
        "rest moves operands and issues the instruction."
    ]
    return lines + [
        f"{own.instruction.name} shares those costs over {own.fmas:,} FMAs: "
        f"{own.math_fraction:.0%} is math, and an FMA takes "
        f"{scalar.j_per_fma / own.j_per_fma:.1f}x less energy."
    ] * (own is not scalar)


def _working(e: InstructionEnergy) -> Working:
    node, (m, n, k) = e.node, e.instruction.shape
    w = Working(
        e.instruction.name, M=m, N=n, K=k, copies=e.instruction.copies,
        multiply=(node.multiply, "J"), add=(node.add, "J"), access=(node.register_access, "J"),
        issue=(node.instruction, "J"), width=(e.instruction.operand_bytes, "B"),
    )  # fmt: skip
    w.step("fmas", "copies * M * N * K", e.fmas)
    w.step("math", "multiply + add", e.math_j, "J")
    w.step("operands", "copies * (M * K + K * N) * width / 4 * access / fmas", e.operands_j, "J")
    w.step("accumulator", "2 * copies * M * N * access / fmas", e.accumulator_j, "J")
    w.step("instruction", "issue / fmas", e.instruction_j, "J")
    w.step("total", "math + operands + accumulator + instruction", e.j_per_fma, "J")
    return w


def view(results: Sequence[InstructionEnergy]) -> Report:
    hw, node = results[0].hardware, results[0].node
    headers = (
        "<Instruction", "<Found on", "FMAs", "Math", "Operands", "Accum.", "Instr.",
        "Total", "Math\nshare",
    )  # fmt: skip
    assumed = [f"{name.replace('_', ' ')}, {reason}" for name, reason in node.assumed.items()]
    notes = [
        *[f"* is the matrix instruction of {hw.name}."] * any(map(_is_own, results)),
        f"A teaching estimate from {node.source}. `hwperf energy --op` estimates a real kernel.",
        "Assumed: " + "; ".join([*assumed, "every operand is priced as a register access"]) + ".",
    ]
    table = Table(headers, [_cells(e) for e in results])
    page = Page(
        f"Energy of one FMA at {node.name}, in pJ ({hw.name})", [table], _verdict(results), notes
    )
    return one_page([_row(e) for e in results], page, lambda: [*map(_working, results)])
