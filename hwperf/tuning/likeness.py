"""How far the error at one configuration tells of the error at another, going by their settings."""

from dataclasses import dataclass

import numpy as np

from hwperf.model.arrays import Array, vector
from hwperf.tuning.call import Call, is_count, is_order


def _doublings_apart(call: Call, name: str) -> Array:
    """Values that are no counts are all one apart."""
    values = [settings.get(name) for settings in call.configs]
    if all(map(is_count, values)):
        doublings = np.log2(vector(settings[name] for settings in call.configs))
        return np.asarray(np.abs(doublings[:, None] - doublings))
    written = np.array([repr(value) for value in values])
    return np.where(written[:, None] == written, 0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Likeness:
    """Part of an error belongs to single settings, and the rest to their combination.

    Either fades with distance, to 1/e over its reach. A doubling of a tile's side is a distance
    of 1, and the last three fields are the distances of other doublings.
    """

    single_share: float
    single_reach: float
    combined_reach: float
    warps: float
    stages: float
    order: float

    def _weight(self, name: str) -> float:
        if is_order(name):
            return self.order
        return {"num_warps": self.warps, "num_stages": self.stages}.get(name, 1.0)

    def among(self, call: Call) -> Array:
        """For each two configurations, from 1 for the same to 0 for nothing in common."""
        apart = [self._weight(name) * _doublings_apart(call, name) for name in call.setting_names]
        apart = [each for each in apart if each.any()] or [np.zeros((len(call.configs),) * 2)]
        single = sum(np.exp(-each / self.single_reach) for each in apart) / len(apart)
        combined = np.exp(-sum(apart) / self.combined_reach)
        return np.asarray(self.single_share * single + (1 - self.single_share) * combined)


IN_TIME = Likeness(
    single_share=0.4, single_reach=3.2, combined_reach=1.9, warps=0.6, stages=0.9, order=0.04
)
IN_RESOURCES = Likeness(
    single_share=0.65, single_reach=5.0, combined_reach=1.2, warps=2.5, stages=0.05, order=0.002
)
