"""The kinds of kernel that an unknown one may be. The trials then show which kind's model fits."""

from contextlib import suppress
from dataclasses import replace

from hwperf.basics.errors import InputError
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Values
from hwperf.tuning.call import KernelCall
from hwperf.tuning.kernel_kinds.attention import attention_model
from hwperf.tuning.kernel_kinds.matmul import matmul_model
from hwperf.tuning.kernel_kinds.matmul_sizes import Hints, matmul_from_names, matmul_from_shapes
from hwperf.tuning.kernel_kinds.streaming import streaming_model
from hwperf.tuning.kernel_model import KernelModel

_INFERRED_UNCERTAINTY = 1.8  # for a matmul whose sizes were inferred from its tensors' shapes


def models_of(hw: Hardware, values: Values, call: KernelCall, hints: Hints) -> list[KernelModel]:
    """Returns a matmul's model if the kernel's names show a matmul, or else all plausible ones."""
    with suppress(InputError):
        return [matmul_model(hw, values, matmul_from_names(hw, call, hints))]
    found = [streaming_model(hw, values, call)]
    with suppress(InputError):
        if attention := attention_model(hw, values, call):
            found.append(attention)
        if product := matmul_from_shapes(hw, call, hints):
            model = matmul_model(hw, values, product)
            found.append(replace(model, uncertainty=max(model.uncertainty, _INFERRED_UNCERTAINTY)))
    return found
