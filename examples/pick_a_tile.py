"""Does my tile fit, and which would be faster?"""

import hwperf

for chip in ("A100", "H100", "RTX 4090", "Atlas A2"):
    mine = hwperf.tile("128x256x64", hw=chip, stages=4)
    best = hwperf.tune((4096, 4096, 4096), hw=chip, top=1)[0]
    assert best.time_s is not None  # `tune` lists only what fits
    print(
        f"{chip:>9}: 128x256x64 takes {mine.shared_bytes:,} B and "
        f"{'fits' if mine.fits else 'does not fit'}; try {best.tile} ({best.time_s * 1e6:.0f} us)"
    )
