"""A surface packed as a Mesh asset, which lacks only its name and its materials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import records, space
from .draft import Blob, Draft, Part
from .names import Dep
from .records import Semantic
from .surface import Surface
from .weld import weld

_FAR = np.finfo(np.float32).max
_SHORT_INDICES = 0xFFFF  # that index itself would restart a strip


@dataclass
class Geometry:
    slots: list[int]  # the material slot of each submesh
    uv_maps: tuple[str, ...]
    weights: list[float]  # of the morphs
    finite: bool
    tinted: bool  # whether its first colours are other than white
    parts: list[Part]
    tables: Blob
    fields: dict[str, Any]  # of the record

    def draft(self, dep: Dep, materials: Sequence[tuple[str, Dep]], props: bytes) -> Draft:
        """Make the asset, given the slot name and the material of each submesh."""
        tables = Blob(self.tables)
        submeshes = tables.items([records.SUBMESH.pack(slot=tables.text(slot)) for slot, _ in materials])
        record = records.MESH.pack(submeshes=submeshes, **self.fields)
        return Draft(dep, "Mesh", record, bytes(tables), self.parts, [material for _, material in materials], props)


def pack(surface: Surface, to: space.Space) -> Geometry:
    by_corner = [surface.normals, *(surface.tangents or ()), *surface.uvs.values(), *surface.colors]
    corners, vertex_of = weld(surface.points, by_corner + [morph.normals for morph in surface.morphs])
    points = surface.points.take(corners)
    positions = to.points(surface.positions.take(points, axis=0))
    streams = [(Semantic.POSITION, 0, positions), *_streams(surface, corners, points)]

    tables, attributes, stride = Blob(), [], 0
    for semantic, number, values in streams:
        attributes.append(records.ATTRIBUTE.pack(semantic=semantic, set=number, width=values.shape[1], offset=stride))
        stride += 4 * values.shape[1]
    slots, ranges, triangles = _by_slot(surface)
    indices = vertex_of.take(triangles)
    if len(corners) <= _SHORT_INDICES:
        indices = indices.astype(np.uint16)
    parts = [Part(np.concatenate([values for _, _, values in streams], axis=1)), Part(indices)]

    fields = {"stride": stride, "attributes": tables.items(attributes)}
    low = high = positions
    if surface.morphs:
        moves = to.points(np.array([morph.positions.take(points, axis=0) for morph in surface.morphs]))
        turns = space.directions(np.array([morph.normals.take(corners, axis=0) for morph in surface.morphs]))
        parts.append(Part(np.concatenate([moves, turns], axis=2)))
        low, high = low + np.minimum(moves, 0).sum(axis=0), high + np.maximum(moves, 0).sum(axis=0)
        morphs = [records.MORPH.pack(name=tables.text(morph.name), weight=morph.weight) for morph in surface.morphs]
        fields.update(morph_width=6, morphs=tables.items(morphs))
    level = records.MESH_LEVEL.pack(
        vertices=1, indices=2, deltas=3 if surface.morphs else 0, vertex_count=len(corners), index_count=indices.size,
        index_size=indices.itemsize, ranges=tables.array(ranges),
    )  # fmt: skip
    bounds, sphere = _measure(positions)
    reach = [*low.min(axis=0), *high.max(axis=0)] if surface.morphs else bounds
    fields.update(levels=tables.items([level]), bounds=bounds, sphere=sphere, reach=reach)
    if surface.influences:
        joints, weights = (values.take(points, axis=0) for values in surface.influences)
        fields.update(joint_bounds=tables.array(_joint_bounds(joints, weights, low, high)))
    finite = all(abs(x) <= _FAR for x in reach)
    tinted = bool(surface.colors and (surface.colors[0][:, :3] != 1).any())
    at_rest = [morph.weight for morph in surface.morphs]
    return Geometry(slots, tuple(surface.uvs), at_rest, finite, tinted, parts, tables, fields)


def _streams(surface: Surface, corners: np.ndarray, points: np.ndarray) -> list[tuple[Semantic, int, np.ndarray]]:
    """Return each attribute but the position, with its set, for the vertices at the given corners and points."""
    streams = [(Semantic.NORMAL, 0, space.directions(surface.normals.take(corners, axis=0)))]
    if surface.tangents:
        tangents, signs = (values.take(corners, axis=0) for values in surface.tangents)
        streams.append((Semantic.TANGENT, 0, np.concatenate([space.directions(tangents), signs], axis=1)))
    for number, uvs in enumerate(surface.uvs.values()):
        uvs = uvs.take(corners, axis=0)
        uvs[:, 1] = 1 - uvs[:, 1]
        streams.append((Semantic.UV, number, uvs))
    streams += [(Semantic.COLOR, number, colors.take(corners, axis=0)) for number, colors in enumerate(surface.colors)]
    if surface.influences:
        joints, weights = (values.take(points, axis=0) for values in surface.influences)
        for number in range(joints.shape[1] // 4):
            four = slice(4 * number, 4 * number + 4)
            streams += (Semantic.JOINTS, number, joints[:, four]), (Semantic.WEIGHTS, number, weights[:, four])
    return streams


def _by_slot(surface: Surface) -> tuple[list[int], np.ndarray, np.ndarray]:
    """Return the material slots in use, the range of indices of each, and the triangles in that order."""
    if surface.slots is None:
        return [0], np.array([[0, surface.triangles.size]], np.uint32), surface.triangles
    counts = 3 * np.bincount(surface.slots)
    ranges = np.stack([counts.cumsum() - counts, counts], axis=1).astype(np.uint32)
    order = surface.slots.astype(np.uint16).argsort(kind="stable")
    return counts.nonzero()[0].tolist(), ranges[counts > 0], surface.triangles.take(order, axis=0)


def _measure(positions: np.ndarray) -> tuple[list[float], list[float]]:
    """Return the bounding box and sphere."""
    columns = positions.T.copy()  # along which numpy is far quicker
    low, high = columns.min(axis=1), columns.max(axis=1)
    center = low / 2 + high / 2
    columns -= center[:, None]
    radius = float(np.einsum("ij,ij->j", columns, columns).max()) ** 0.5
    return low.tolist() + high.tolist(), [*center.tolist(), radius]


def _joint_bounds(joints: np.ndarray, weights: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    vertices, places = weights.nonzero()
    movers = joints[vertices, places].astype(np.int32)
    order = movers.argsort()
    used, starts = np.unique(movers[order], return_index=True)
    boxes = np.tile(np.repeat(np.array([_FAR, -_FAR]), 3), (used[-1] + 1, 1))
    boxes[used, :3] = np.minimum.reduceat(low[vertices[order]], starts)
    boxes[used, 3:] = np.maximum.reduceat(high[vertices[order]], starts)
    return boxes
