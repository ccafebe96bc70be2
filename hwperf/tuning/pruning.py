"""The function that `triton.autotune` calls as its `early_config_prune`.

A few configurations to time, chosen before any is compiled.

The fastest few under one guess would be much alike, and wrong together. These are chosen so that
under every guess one of them is fast.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.messages import _
from hwperf.model.arrays import Array
from hwperf.tuning.call import KernelCall, is_order, settings_of
from hwperf.tuning.context import TuningContext
from hwperf.tuning.kernel_kinds.matmul import matmul_model
from hwperf.tuning.kernel_kinds.matmul_sizes import matmul_from_names
from hwperf.tuning.kernel_model import shares_of_the_best
from hwperf.tuning.posterior import Posterior, Prior, prefiltered_prior
from hwperf.tuning.sampling import Sampler

_ERRORS_A_GUESS = 8
_HOPELESS_CHANCE = 0.1  # to launch
_SAFE_SHARE = 0.6  # of the shared memory that a block may have
_TIE_BREAK = 1e-6


def _speeds(posterior: Posterior) -> Array:
    """Under each guess, with each of several errors."""
    sampler, times = Sampler(purpose=2), posterior.log_times
    wrong = (times.samples + sampler.errors(times.covariance) for _each in range(_ERRORS_A_GUESS))
    return np.vstack([posterior.launches * np.exp(-log_times) for log_times in wrong])


def _choices(call: KernelCall) -> Array:
    """Configurations that differ only in the order of their blocks are one choice."""
    names = [name for name in call.setting_names if not is_order(name)]
    return np.array([repr([settings.get(name) for name in names]) for settings in call.configs])


def _preferring(is_open: Array, is_preferred: Array) -> Array:
    both: Array = is_open & is_preferred
    return both if both.any() else is_open


def shortlist(prior: Prior, count: int) -> list[int]:
    """The places of up to `count` configurations that may fit. The likeliest to win is first."""
    model = prior.models[0]
    posterior = prior.posterior(model, {})
    shares, choices = shares_of_the_best(_speeds(posterior)), _choices(prior.call)
    chance_to_fit = posterior.launches.mean(axis=0)
    # One at least has to launch, even if the kernel loads more than the model sees.
    room = model.hw.shared.per_block * (_SAFE_SHARE if count > 1 else 1)
    is_safe = np.quantile(model.shared_bytes, 0.9, axis=0) <= room
    is_left = chance_to_fit > _HOPELESS_CHANCE
    chosen: list[int] = []
    reached = np.zeros((len(shares), 1))  # the share of the best speed, by those chosen
    while len(chosen) < count and is_left.any():
        is_open = _preferring(is_left, ~np.isin(choices, choices[chosen]))
        if len(chosen) == count - 1 and not is_safe[chosen].any():
            is_open = _preferring(is_open, is_safe)
        with_it = np.maximum(shares, reached).mean(axis=0) + _TIE_BREAK * shares.mean(axis=0)
        chosen.append(int(np.where(is_open, with_it, -1).argmax()))
        reached = np.maximum(reached, shares[:, chosen[-1:]])
        is_left[chosen[-1]] = False
    return chosen


@dataclass(frozen=True)
class ConfigPruner:
    context: TuningContext
    top: int

    def _places(self, call: KernelCall) -> list[int]:
        hw, hints = self.context.chip_for(call), self.context.hints
        if call.tensors and call.tensors[0].dtype is None and hints.dtype is None:
            # Indices decide what work is done, as in a sparse or a grouped matmul.
            message = _(
                "The first tensor, {name}, is no operand of a matmul. If the kernel is a dense "
                "one, pass dtype=...",
                name=quoted(call.tensors[0].name),
            )
            raise InputError(message)
        values = self.context.constants(hw)
        prior, indices = prefiltered_prior(
            call, lambda some: [matmul_model(hw, values, matmul_from_names(hw, some, hints))]
        )
        if chosen := shortlist(prior, self.top):
            return [indices[index] for index in chosen]
        count = len(call.configs)
        raise InputError(
            _("None of the {count} configurations fits {chip}", count=count, chip=hw.name)
        )

    def prune(
        self, configs: Sequence[Any], named_args: Mapping[str, Any], /, **kwargs: Any
    ) -> list[Any]:
        configs = list(configs)
        try:
            call = KernelCall({**named_args, **kwargs}, [settings_of(config) for config in configs])
            with np.errstate(all="ignore"):
                return [configs[index] for index in self._places(call)]
        except Exception as error:  # whatever went wrong here, the launch need not
            self.context.warn_once(_("hwperf keeps all the configurations of a kernel."), error)
            return configs
