"""From Blender's face corners to a GPU's vertices."""

from collections.abc import Sequence

import numpy as np

_FEW = 512  # corners that are quicker to sort than to sift


def weld(points: np.ndarray, attributes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Merge the corners that lie on one point and are equal in every attribute.

    Return a corner for each vertex, and the vertex of each corner.
    """
    corners = np.arange(len(points), dtype=np.int32)
    leaders = corners.copy()
    left = corners
    # Most points have only a few kinds of corner. Each round picks one corner of each point, and settles its equals.
    while len(left) > _FEW:
        here = np.arange(len(left), dtype=np.int32)
        picked = np.empty(points.max() + 1, np.int32)
        picked[points] = here
        picked = picked.take(points)
        differs = np.zeros(len(left), bool)
        for values in attributes:
            for column in (values.take(picked, axis=0).view(np.int32) != values.view(np.int32)).T:
                differs |= column
        leaders[left] = left.take(picked)
        rest = np.flatnonzero(differs)
        left, points, attributes = left[rest], points[rest], [values.take(rest, axis=0) for values in attributes]
        if len(rest) > 0.9 * len(here):  # such as the tip of a cone
            break
    if len(left):
        rows = np.concatenate([points.view(np.float32)[:, None], *attributes], axis=1)
        first: dict[bytes, int] = {}
        leaders[left] = list(map(first.setdefault, rows.view(f"V{rows[0].nbytes}").ravel().tolist(), left.tolist()))
    leads = leaders == corners
    return leads.nonzero()[0], (leads.cumsum(dtype=np.int32) - 1).take(leaders)
