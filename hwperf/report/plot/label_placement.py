"""Finds spots for a plot's labels where they cover as little as possible. Lengths are in pixels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Bbox

_DISTANCES = (10, 18, 30, 44, 60, 80, 105, 135)  # the gaps to try between a point and its label
_DIRECTIONS = ((0, 1), (0, -1), (-1, 1), (1, -1), (1, 1), (-1, 0), (1, 0), (-1, -1))
_MARK_RADIUS = 12  # a label this near to another marker would seem to belong to it
_ROUNDS = 3
# These are the penalties for covering a label, a label's leader line, a marker and a curve.
_LABEL, _LEADER, _MARKER, _LINE = 200, 20, 15, 4


class Spot(NamedTuple):
    """A candidate spot: the label's box, its leader line, and its cost without other labels."""

    box: Bbox
    leader: Path
    cost: float

    def cost_among(self, others: Sequence["Spot"]) -> float:
        covered = self.box.count_overlaps([other.box for other in others])
        crossed = sum(
            self.leader.intersects_bbox(other.box, False)
            + other.leader.intersects_bbox(self.box, False)
            for other in others
        )
        return self.cost + _LABEL * covered + _LEADER * crossed


def _spots(axes: Axes, centred: Bbox) -> Iterator[Spot]:
    x, y = (centred.x0 + centred.x1) / 2, (centred.y0 + centred.y1) / 2
    frame, curves, marks = axes.get_window_extent(), [], []
    for line in axes.lines:
        path: Any = line.get_transform().transform_path(line.get_path())
        if line.get_linestyle() != "None":
            curves.append(path)
        else:
            marks += [point for point in path.vertices if abs(point - (x, y)).max() > 1]
    for ring, distance in enumerate(_DISTANCES):
        for right, up in _DIRECTIONS:
            dx, dy = right * (centred.width / 2 + distance), up * (centred.height / 2 + distance)
            box = centred.translated(dx, dy)
            inside = frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1)
            cost = ring / 2 + _LABEL * (not inside)
            cost += _MARKER * min(3, box.padded(_MARK_RADIUS).count_contains(marks))
            cost += _LINE * sum(curve.intersects_bbox(box, False) for curve in curves)
            yield Spot(box, Path([(x, y), (x + dx, y + dy)]), cost)


def placed(axes: Axes, centred: Sequence[Bbox]) -> list[Bbox]:
    """Moves labels that start centred on their points. Each in turn takes its cheapest spot."""
    choices = [list(_spots(axes, box)) for box in centred]
    chosen: dict[int, Spot] = {}
    for _round in range(_ROUNDS):
        for index, spots in enumerate(choices):
            others = [spot for other, spot in chosen.items() if other != index]
            chosen[index] = min(spots, key=lambda spot: spot.cost_among(others))
    return [spot.box for spot in chosen.values()]
