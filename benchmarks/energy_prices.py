"""Turn the rows of benchmarks/probes.py into a price for each FLOP and each byte.

    python benchmarks/energy_prices.py PROBES.csv PRIOR.yaml

A probe's power is static power plus each of its rates times a price. Only probes under the cap
count, since those ran at the top voltage. The result is a file for `hwperf calibrate --prior`.
"""

import csv
import sys
from pathlib import Path

import numpy as np

import hwperf
from hwperf.calibration.files import CALIBRATION_VERSION, Calibration, Fitted, save_calibration
from hwperf.model.power import ENERGY

PRICES = {
    "matrix_flops": "matrix_flop_j",
    "vector_flops": "vector_flop_j",
    "shared_bytes": "shared_byte_j",
    "l2_bytes": "l2_byte_j",
    "dram_bytes": "dram_byte_j",
}
# Assumed, since a probe cannot lower the cap. The slowest clock seen under it is 1290 of 1980 MHz.
LOWEST_VOLTAGE = 0.65
WEIGHTED = ("wgmma fp16", "mma.sync bf16")  # priced as a multiple of a bf16 wgmma FLOP


def rates(row: dict[str, str]) -> list[float]:
    return [1, *(float(row[count]) / float(row["time_s"]) for count in PRICES)]


def main(probes: str, prior: str) -> None:
    with Path(probes).open() as file:
        rows = list(csv.DictReader(file))
    hw = hwperf.load(rows[0]["device"])
    free = [row for row in rows if float(row["clock_hz"]) == hw.clock]
    plain = [row for row in free if row["probe"] not in WEIGHTED]
    shares = np.array([np.divide(rates(row), float(row["watts"])) for row in plain])
    scale = shares.max(axis=0)  # rates differ by 15 orders of magnitude
    found = np.linalg.lstsq(shares / scale, np.ones(len(plain)), rcond=None)[0] / scale
    print(f"{len(plain)} probes are met within {np.abs(shares @ found - 1).max():.1%}")
    for name in WEIGHTED:
        own = [row for row in free if row["probe"] == name]
        more = [(float(r["watts"]) - found @ rates(r)) / (found[1] * rates(r)[1]) for r in own]
        print(f"A FLOP of {name} weighs {1 + np.mean(more):.2f}")

    names = ("static_w", *PRICES.values())
    constants = {name: float(f"{value:.3g}") for name, value in zip(names, found, strict=True)}
    constants["lowest_voltage"] = LOWEST_VOLTAGE
    calibration = Calibration(
        schema_version=CALIBRATION_VERSION,
        hardware=hw.name,
        architecture=hw.architecture,
        kind=hw.kind,
        data=(f"Energy prices from {Path(probes).name}; lowest_voltage is assumed",),
        families={ENERGY.name: Fitted(constants=constants)},
    )
    save_calibration(calibration, prior, by="benchmarks/energy_prices.py")
    print(constants)


if __name__ == "__main__":
    main(*sys.argv[1:])
