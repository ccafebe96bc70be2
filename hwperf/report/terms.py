"""A chip's parts and figures in the chip's own words."""

from hwperf.basics.messages import N_, _, ngettext
from hwperf.hardware.schema import Hardware
from hwperf.model.limiter import Limiter

_CORES = {
    "SM": N_("SMs"),
    "CU": N_("CUs"),
    "core": N_("cores"),
    "cube core": N_("cube cores"),
    "vector core": N_("vector cores"),
}
_LIMITERS = {
    Limiter.L2: N_("L2"),
    Limiter.LATENCY: N_("latency"),
    Limiter.POWER: N_("power cap"),
    Limiter.EPILOGUE: N_("epilogue"),
    Limiter.LAUNCH: N_("launch"),
    Limiter.ALIGNMENT: N_("alignment"),
    Limiter.SPLIT_K: N_("split-K"),
    Limiter.EXPONENTIALS: N_("exponentials"),
    Limiter.TRANSPOSES: N_("transposes"),
    Limiter.DISPATCH: N_("dispatch"),
    Limiter.CORES: N_("cores"),
    Limiter.LINK: N_("link"),
    Limiter.DOES_NOT_FIT: N_("does not fit"),
}


def limiter(hw: Hardware, which: Limiter, dtype: str = "") -> str:
    if which is Limiter.MATRIX:
        return hw.vector.name if dtype and dtype not in hw.matrix.fma_per_clock else hw.matrix.name
    if which is Limiter.SHARED:
        return hw.shared.name
    if which is Limiter.DRAM:
        return hw.dram.name
    return _(_LIMITERS[which])


def cores_name(name: str) -> str:
    """The plural of what a spec calls a core. A name of the user's own is left as it is."""
    return _(_CORES[name]) if name in _CORES else name


def cores(count: int, name: str) -> str:
    """Some cores, under the name that the spec gives them."""
    return ngettext(
        "{count:,} {core}", "{count:,} {cores}", count, core=name, cores=cores_name(name)
    )


def _figure(hw: Hardware, path: str) -> str:
    """`shared.capacity` as "L1 capacity"."""
    section, *fields = path.split(".")
    if not fields:
        return path
    part = getattr(getattr(hw, section), "name", "L2" if section == "l2" else section)
    return _("{part} {field}", part=part, field=" ".join(fields)).replace("_", " ")


def unconfirmed(hw: Hardware, *fields: str) -> list[str]:
    """A note for each unconfirmed figure among `fields`, their parts and their parents."""
    return [
        _(
            "Unconfirmed for {chip}: {figure} ({reason}).",
            chip=hw.name,
            figure=_figure(hw, path),
            reason=hw.unconfirmed[path],
        )
        for path in hw.unconfirmed_among(*fields)
    ]
