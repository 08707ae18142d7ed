"""Animation assets."""

import numpy as np

from . import records, space
from .actions import Take
from .draft import Blob, Draft, Part
from .hierarchy import Hierarchy
from .names import Dep, keys_of
from .records import Interpolation, Target
from .rows import shear_label

_PROPERTIES = {Target.POSITION: space.POSITION, Target.ROTATION: space.ROTATION, Target.SCALE: space.SCALE}
_STILL = 2e-6  # a change that is only rounding


def draft(dep: Dep, take: Take, tree: Hierarchy, rest: space.Split, props: bytes) -> Draft | None:
    """Pack what a take sets or changes, if there is any. A node that it ever shears must be marked so in rest."""
    channels: list[tuple[str, Target, Interpolation, np.ndarray]] = []
    for i, split in take.locals.items():
        label = tree.nodes[i].label
        rows = [(label, split.outer, rest.outer[i])]
        if rest.sheared[i]:
            rows = [(shear_label(label), split.outer, rest.outer[i]), (label, split.inner, rest.inner[i])]
        # The two halves of a shear mean nothing apart, so they cannot be interpolated.
        interpolation = Interpolation.STEP if split.sheared.any() else Interpolation.LINEAR
        for row, frames, at_rest in rows:
            frames = _shortest_arcs(frames, at_rest)
            for target, columns in _PROPERTIES.items():
                if i in take.keyed or not _still(frames[:, columns], at_rest[columns]):
                    channels.append((row, target, interpolation, frames[:, columns]))
    channels += [(tree.nodes[i].label, Target.WEIGHTS, Interpolation.LINEAR, w) for i, w in take.weights.items()]
    if not channels:
        return None

    data, stored = Blob(), []
    offset, count = data.array(take.times)
    keys = keys_of([label for label, *_ in channels]).tolist()
    for key, (_, target, interpolation, values) in zip(keys, channels, strict=True):
        values = values[:1] if _still(values, values[0]) else values
        stored.append(
            records.CHANNEL.pack(
                node=key, target=target, interpolation=interpolation, width=values.shape[1],
                times=(offset, min(count, len(values))), values=data.array(values.ravel()),
            )
        )  # fmt: skip
    record = records.ANIMATION.pack(duration=take.times[-1], data=1, channels=data.items(stored))
    return Draft(dep, "Animation", record, parts=[Part(data)], props=props)


def _still(values: np.ndarray, at: np.ndarray) -> bool:
    return bool((np.abs(values - at) <= _STILL).all())


def _shortest_arcs(frames: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Give each quaternion the sign that is nearer to the one before."""
    rotations = np.vstack([rest, frames])[:, space.ROTATION]
    flips = np.where((rotations[1:] * rotations[:-1]).sum(axis=1) < 0, -1, 1).cumprod()
    frames = frames.copy()
    frames[:, space.ROTATION] *= flips[:, None]
    return frames
