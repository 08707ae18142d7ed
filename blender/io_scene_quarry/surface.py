"""A mesh as arrays, still in Blender's space and with a row for each face corner."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bmesh
import numpy as np

from . import compat


class Morph(NamedTuple):
    name: str
    weight: float
    positions: np.ndarray  # the change of each point
    normals: np.ndarray  # the change of each corner's


@dataclass
class Surface:
    positions: np.ndarray  # of the points
    points: np.ndarray  # the point of each corner
    triangles: np.ndarray  # three corners each
    slots: np.ndarray | None  # the material slot of each triangle, if there is a choice
    normals: np.ndarray
    uvs: dict[str, np.ndarray]  # the set that renders comes first
    colors: list[np.ndarray]  # likewise
    tangents: tuple[np.ndarray, np.ndarray] | None  # and the signs of the bitangents
    morphs: list[Morph] = field(default_factory=list)
    influences: tuple[np.ndarray, np.ndarray] | None = None  # each point's joints and weights, in fours


@contextmanager
def mesh_of(evaluated: Any) -> Iterator[Any]:
    """Lend a copy of an evaluated object's geometry as a mesh, or None."""
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def read(mesh: Any, tangents: str | None) -> Surface | None:
    """Read a temporary mesh, which this may spoil. Return None if it has no faces.

    Unless tangents is None, they follow the UV map of that name, or else the first.
    """
    if mesh is None or not len(mesh.polygons):
        return None
    mesh.calc_loop_triangles()
    points = compat.indices(mesh.loops, "MeshLoop", "vertex_index")
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    surface = Surface(
        positions=compat.floats(mesh.vertices, "co", 3),
        points=points,
        triangles=compat.indices(mesh.loop_triangles, "MeshLoopTriangle", "loops", 3).reshape(-1, 3),
        slots=None,
        uvs={layer.name: compat.corner_uvs(layer) for layer in layers},
        colors=_colors(mesh, points),
        normals=compat.corner_normals(mesh),
        tangents=None,
    )
    if len(mesh.materials) > 1:
        slots = compat.indices(mesh.loop_triangles, "MeshLoopTriangle", "material_index")
        surface.slots = slots.clip(0, len(mesh.materials) - 1)
    if tangents is not None and surface.uvs:
        uv_map = tangents if tangents in surface.uvs else next(iter(surface.uvs))
        try:
            surface.tangents = _tangents(mesh, uv_map)
        except RuntimeError:  # Blender takes only triangles and quads
            surface.tangents = _ngon_tangents(mesh, uv_map, surface.normals)
    return surface


def _colors(mesh: Any, points: np.ndarray) -> list[np.ndarray]:
    layers = mesh.color_attributes
    colors = []
    for _, layer in sorted(enumerate(layers), key=lambda item: item[0] != layers.render_color_index):
        values = compat.floats(layer.data, "color", 4)
        colors.append(values.take(points, axis=0) if layer.domain == "POINT" else values)
    return colors


def _tangents(mesh: Any, uv_map: str) -> tuple[np.ndarray, np.ndarray]:
    mesh.calc_tangents(uvmap=uv_map)
    return compat.floats(mesh.loops, "tangent", 3), compat.floats(mesh.loops, "bitangent_sign", 1)


def _ngon_tangents(mesh: Any, uv_map: str, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut the large faces up, and take the tangents of their pieces back to the corners that these came from."""
    origin = mesh.attributes.new("quarry_corner", "INT", "CORNER")
    name = origin.name
    origin.data.foreach_set("value", np.arange(len(normals), dtype=np.int32))
    pieces = bmesh.new()
    try:
        pieces.from_mesh(mesh)
        bmesh.ops.triangulate(pieces, faces=[face for face in pieces.faces if len(face.verts) > 4])
        pieces.to_mesh(mesh)
    finally:
        pieces.free()
    corners = compat.indices(mesh.attributes[name].data, "IntAttributeValue", "value")
    tangents, signs = np.zeros_like(normals), np.ones((len(normals), 1), np.float32)
    tangents[corners], signs[corners] = _tangents(mesh, uv_map)
    tangents -= normals * (tangents * normals).sum(axis=1, keepdims=True)  # cutting may have bent the normals
    return tangents / np.maximum(np.linalg.norm(tangents, axis=1, keepdims=True), np.float32(1e-20)), signs
