"""The ways to read an unknown kernel. Each gives a sketch, and the timings tell which is right."""

from contextlib import suppress
from dataclasses import replace

from hwperf.basics.errors import InputError
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Values
from hwperf.tuning.call import Call
from hwperf.tuning.readings.attention import attention_sketch
from hwperf.tuning.readings.matmul import matmul_sketch
from hwperf.tuning.readings.products import Hints, named_product
from hwperf.tuning.readings.stream import stream_sketch
from hwperf.tuning.readings.unnamed import guessed_product
from hwperf.tuning.sketch import Sketch

_GUESSED_DOUBT = 1.8


def sketches_of(hw: Hardware, values: Values, call: Call, hints: Hints) -> list[Sketch]:
    """A matmul if its names say so, and otherwise whatever it might be."""
    with suppress(InputError):
        return [matmul_sketch(hw, values, named_product(hw, call, hints))]
    found = [stream_sketch(hw, values, call)]
    with suppress(InputError):
        if attention := attention_sketch(hw, values, call):
            found.append(attention)
        if product := guessed_product(hw, call, hints):
            sketch = matmul_sketch(hw, values, product)
            found.append(replace(sketch, doubt=max(sketch.doubt, _GUESSED_DOUBT)))
    return found
