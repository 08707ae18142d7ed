"""From Blender's axes and units to Quarry's, and from matrices to position, rotation and scale."""

from typing import Any, NamedTuple

import numpy as np

IDENTITY = np.identity(4)
REST = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1], np.float32)  # the identity as a transform
POSITION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)

_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])

# A camera or a light points down its own -Z in both programs, so its own axes are not exchanged. This undoes that.
AIM = _Y_UP

_SHEAR = 4e-6  # the cosine up to which two axes are perpendicular: a product of float32 matrices stays under it


class Space:
    """The conversion for one scene."""

    def __init__(self, scene: Any) -> None:
        units = scene.unit_settings
        self.metres: float = 1.0 if units.system == "NONE" else units.scale_length

    def matrices(self, matrices: Any) -> np.ndarray:
        converted: np.ndarray = _Y_UP @ np.asarray(matrices, np.float64) @ _Y_UP.T
        converted[..., :3, 3] *= self.metres
        return converted

    def points(self, points: np.ndarray) -> np.ndarray:
        return directions(points) * np.float32(self.metres)


def directions(vectors: np.ndarray) -> np.ndarray:
    turned = vectors.take((0, 2, 1), axis=-1)
    turned[..., 2] *= -1
    return turned


class Split(NamedTuple):
    """Matrices as transforms of ten numbers. Each is outer × inner, and inner is at rest unless it is sheared."""

    outer: np.ndarray
    inner: np.ndarray
    sheared: np.ndarray


def decompose(matrices: np.ndarray, facing: np.ndarray | None = None) -> Split:
    """Split finite 4×4 matrices.

    A negative or zero scale leaves a choice of rotations. The one nearest to facing is taken, where that is not zero.
    """
    axes = matrices[:, :3, :3].copy()
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    frames = axes / np.where(lengths > 0, lengths, 1)
    sheared = np.abs((frames * np.roll(frames, 1, axis=2)).sum(axis=1)).max(axis=1) > _SHEAR
    inner = np.tile(REST, (len(matrices), 1))
    if sheared.any():
        u, singular, turn = np.linalg.svd(axes[sheared])
        mirror = np.sign(np.linalg.det(turn))[:, None]
        u[:, :, 0] *= mirror
        turn[:, 0] *= mirror
        frames[sheared], axes[sheared], inner[sheared, ROTATION] = u, u * singular[:, None], _quaternions(turn)

    hints = np.zeros_like(frames) if facing is None else facing[:, :3, :3]
    odd = (np.linalg.det(frames) < 0.5) | hints.any(axis=(1, 2))
    if odd.any():
        frames[odd] = _right_handed(frames[odd], hints[odd])
    outer = np.hstack([matrices[:, :3, 3], _quaternions(frames), (frames * axes).sum(axis=1)])
    return Split(outer.astype(np.float32) + np.float32(0), inner, sheared)  # adding zero drops the sign of -0


def is_similarity(matrices: np.ndarray) -> np.ndarray:
    """Say which matrices scale all directions alike, and so never give shear to what they multiply."""
    axes = matrices[:, :3, :3]
    gram = axes.transpose(0, 2, 1) @ axes
    size = gram[:, :1, :1]
    return (np.abs(gram - size * np.identity(3)) <= size * _SHEAR / 2).all(axis=(1, 2))


def _right_handed(frames: np.ndarray, hints: np.ndarray) -> np.ndarray:
    """Return rotations that keep the lines of perpendicular axes, each of length 1 or 0."""
    frames = np.where((frames * hints).sum(axis=1, keepdims=True) < 0, -frames, frames)
    frames[np.linalg.det(frames) < -0.5, :, 0] *= -1
    nudge = 1e-9 * np.where(hints.any(axis=(1, 2), keepdims=True), hints, np.identity(3))
    u, _, vt = np.linalg.svd(frames + nudge)
    u[:, :, 2] *= np.sign(np.linalg.det(u @ vt))[:, None]
    return u @ vt


def _quaternions(rotations: np.ndarray) -> np.ndarray:
    """Return x, y, z and w. Each row below is the quaternion times one of its components; the longest is most exact."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    rows = np.array([
        [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
        [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
    ]).transpose(2, 0, 1)  # fmt: skip
    longest = rows[np.arange(len(rows)), rows.diagonal(axis1=1, axis2=2).argmax(axis=1)]
    return longest / np.linalg.norm(longest, axis=1, keepdims=True)
