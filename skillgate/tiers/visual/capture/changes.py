"""What changes from one frame of a clip to the next, and where."""

from collections.abc import Iterator

import numpy as np

from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.tiers.visual.capture.pixels import Array

CELL = 4
"""Changes are mapped on a grid of cells this many pixels wide. A cell has its largest change, not
the mean, so that a small object counts as much as a large one."""
NOTICED = 24
"""A smaller change in a channel is noise, or a fade that has yet to add up."""

_FAR = 10_000


@frozen
class Change:
    """A frame that differs from the last one that did. Repeated frames are passed over."""

    frame: int
    before: Array
    after: Array
    cells: Array
    """The largest difference in each cell."""

    @cached_property
    def mask(self) -> Array:
        """Beside a strong change, a faint one is compression's ringing or a drifting background."""
        mask: Array = self.cells > max(NOTICED, 0.3 * int(self.cells.max()))
        return mask

    @cached_property
    def distances(self) -> Array:
        """From each cell to the nearest changed one, in cells along the axes."""
        found = np.where(self.mask, 0, _FAR).astype(np.int32)
        for _ in range(2):
            steps = np.arange(found.shape[1])
            onward = np.minimum.accumulate(found - steps, axis=1) + steps
            back = np.minimum.accumulate((found + steps)[:, ::-1], axis=1)[:, ::-1] - steps
            found = np.minimum(onward, back).T
        return found

    @cached_property
    def amount(self) -> float:
        return float(self.cells[self.cells > NOTICED].sum()) / self.cells.size

    @cached_property
    def share(self) -> float:
        return float((self.cells > NOTICED).mean())

    @cached_property
    def centre(self) -> Array:
        centre: Array = np.argwhere(self.mask).mean(axis=0)
        return centre

    @cached_property
    def balance(self) -> float:
        """From -1 to 1: near 0 if something moves, near an end if it fades, grows or is typed."""
        signed = (self.after[::2, ::2].astype(np.int16) - self.before[::2, ::2]).reshape(-1, 3)
        signed = signed[np.abs(signed).max(axis=1) > NOTICED // 2]
        totals = np.abs(signed).sum(axis=0)
        channel = int(totals.argmax())
        return float(signed[:, channel].sum() / max(totals[channel], 1))


def pooled(values: Array) -> Array:
    """The largest value in each cell."""
    spare = [(0, -side % CELL) for side in values.shape]
    padded = np.pad(values, spare)
    rows = np.maximum.reduce([padded[n::CELL] for n in range(CELL)])
    cells: Array = np.maximum.reduce([rows[:, n::CELL] for n in range(CELL)])
    return cells


def grown(mask: Array) -> Array:
    """By one cell each way."""
    padded = np.pad(mask, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    wider: Array = rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
    return wider


def patches(mask: Array, most: int) -> Iterator[Array]:
    """Up to `most` groups of cells that touch, or nearly."""
    left, joined = mask.copy(), grown(mask)
    for _ in range(most):
        if not left.any():
            return
        patch = np.zeros_like(mask)
        patch.flat[left.argmax()] = True
        size = 0
        while size != (size := int(np.count_nonzero(patch))):
            patch = grown(patch) & joined
        left &= ~patch
        yield patch & mask
