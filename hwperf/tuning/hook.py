"""The function that `triton.autotune` calls as its `early_config_prune`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.messages import _
from hwperf.tuning.advisor import Advisor
from hwperf.tuning.call import Call, settings_of
from hwperf.tuning.narrowing import narrowed
from hwperf.tuning.readings.matmul import matmul_sketch
from hwperf.tuning.readings.products import named_product
from hwperf.tuning.shortlist import shortlist


@dataclass(frozen=True)
class Hook:
    advisor: Advisor
    top: int

    def _places(self, call: Call) -> list[int]:
        hw, hints = self.advisor.chip_for(call), self.advisor.hints
        if call.tensors and call.tensors[0].dtype is None and hints.dtype is None:
            # Indices decide what work is done, as in a sparse or a grouped matmul.
            message = _(
                "The first tensor, {name}, is no operand of a matmul. If the kernel is a dense "
                "one, pass dtype=...",
                name=quoted(call.tensors[0].name),
            )
            raise InputError(message)
        values = self.advisor.constants(hw)
        prior, places = narrowed(
            call, lambda some: [matmul_sketch(hw, values, named_product(hw, some, hints))]
        )
        if chosen := shortlist(prior, self.top):
            return [places[index] for index in chosen]
        count = len(call.configs)
        raise InputError(
            _("None of the {count} configurations fits {chip}", count=count, chip=hw.name)
        )

    def prune(
        self, configs: Sequence[Any], named_args: Mapping[str, Any], /, **kwargs: Any
    ) -> list[Any]:
        configs = list(configs)
        try:
            call = Call({**named_args, **kwargs}, [settings_of(config) for config in configs])
            with np.errstate(all="ignore"):
                return [configs[place] for place in self._places(call)]
        except Exception as error:  # whatever went wrong here, the launch need not
            self.advisor.warn_once(_("hwperf keeps all the configurations of a kernel."), error)
            return configs
