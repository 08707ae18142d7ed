"""Rigid bodies, as the shapes that Blender simulates."""

import math
from typing import Any

import bmesh
import numpy as np

from . import compat, custom, records, surface
from .assets import Assets
from .draft import Draft, Part
from .names import Dep
from .records import ColliderShape

_SEGMENTS = 24  # around a cylinder or a cone

_Shape = tuple[dict[str, Any], list[Part], float]  # the fields of the record, the parts and the volume


def add(assets: Assets, obj: Any) -> Dep | None:
    body = obj.rigid_body
    if body.collision_shape == "COMPOUND":  # its children have the shapes
        return None
    given = body.collision_shape, body.mesh_source, assets.space.metres
    shape = assets.memo.get(obj, "collider", lambda: _shape(assets, obj), given)
    if shape is None:
        assets.report.warn(obj, "its collider is left out: the mesh gives it no shape")
        return None
    fields, parts, volume = shape
    volume *= abs(obj.matrix_world.determinant())
    record = records.PHYSICS_MATERIAL.pack(
        static_friction=body.friction, dynamic_friction=body.friction, restitution=body.restitution,
        density=float(f"{body.mass / volume:.5g}") if volume > 1e-12 else 0,  # so that turning it changes nothing
    )  # fmt: skip
    material = assets.add(obj, Draft(assets.name("physics-material", obj), "PhysicsMaterial", record))
    motion = "kinematic" if body.kinematic else "dynamic" if body.type == "ACTIVE" and body.enabled else "static"
    props = custom.encode({"mass": body.mass, "motion": motion})
    record = records.COLLIDER.pack(material=1, **fields)
    return assets.add(obj, Draft(assets.name("collider", obj), "Collider", record, b"", parts, [material], props))


def _shape(assets: Assets, obj: Any) -> _Shape | None:
    kind, evaluated = obj.rigid_body.collision_shape, obj.evaluated_get(assets.depsgraph)
    from_base = obj.rigid_body.mesh_source == "BASE" and kind in ("MESH", "CONVEX_HULL")
    with surface.mesh_of(obj if from_base else evaluated) as mesh:
        if mesh is None or not len(mesh.vertices):
            return None
        points = assets.space.points(compat.floats(mesh.vertices, "co", 3))
        mesh.calc_loop_triangles()
        triangles = compat.indices(mesh.loop_triangles, "MeshLoopTriangle", "vertices", 3).reshape(-1, 3)
    if not np.isfinite(points).all():
        return None
    if kind == "MESH":
        return _polyhedron(ColliderShape.MESH, points, triangles)
    if kind == "CONVEX_HULL":
        return _hull(points)

    # The other shapes have the size of the mesh's bounds, but are centred on the object's origin.
    x, y, z = ((points.max(axis=0) - points.min(axis=0)) / 2).tolist()
    if kind == "BOX":
        return {"shape": ColliderShape.BOX, "extent": (x, y, z)}, [], 8 * x * y * z
    if kind == "SPHERE":
        return {"shape": ColliderShape.SPHERE, "radius": max(x, y, z)}, [], 4 / 3 * math.pi * max(x, y, z) ** 3
    radius = max(x, z)
    if kind == "CAPSULE":
        half = max(y - radius, 0)
        volume = math.pi * radius**2 * (2 * half + 4 / 3 * radius)
        return {"shape": ColliderShape.CAPSULE, "radius": radius, "half_height": half}, [], volume
    angles = [math.tau * i / _SEGMENTS for i in range(_SEGMENTS)]
    base = [(radius * math.cos(angle), -y, radius * math.sin(angle)) for angle in angles]
    top = [(0.0, y, 0.0)] if kind == "CONE" else [(a, y, b) for a, _, b in base]
    return _hull(np.array(base + top, np.float32))


def _hull(points: np.ndarray) -> _Shape | None:
    cloud = bmesh.new()
    try:
        bmesh.ops.convex_hull(cloud, input=[cloud.verts.new(point) for point in np.unique(points, axis=0).tolist()])
        bmesh.ops.triangulate(cloud, faces=cloud.faces[:])
        corners = np.array([vertex.co[:] for face in cloud.faces for vertex in face.verts], np.float32).reshape(-1, 3)
    finally:
        cloud.free()
    points, triangles = np.unique(corners, axis=0, return_inverse=True)
    return _polyhedron(ColliderShape.HULL, points, triangles.reshape(-1, 3))


def _polyhedron(shape: ColliderShape, points: np.ndarray, triangles: np.ndarray) -> _Shape | None:
    if not len(triangles):
        return None
    fields = {
        "shape": shape,
        "vertex_count": len(points),
        "triangle_count": len(triangles),
        "vertices": 1,
        "indices": 2,
    }
    volume = abs(float(np.linalg.det(points[triangles].astype(np.float64)).sum())) / 6
    return fields, [Part(points), Part(triangles.astype(np.uint32))], volume
