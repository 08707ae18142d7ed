"""What Blender itself shows, in Quarry's axes and units. This shares no code with the add-on."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


def view() -> dict[str, Any]:
    """Return the world of each object and bone, and the faces that each object shows, its instances included."""
    depsgraph, metres = bpy.context.evaluated_depsgraph_get(), bpy.context.scene.unit_settings.scale_length
    worlds: dict[str, Any] = {}
    surfaces: dict[str, Any] = {}
    for item in depsgraph.object_instances:
        obj, owner = item.object, (item.parent or item.object).original
        if not item.is_instance:
            worlds[obj.name] = _world(item.matrix_world, metres, obj.type in ("CAMERA", "LIGHT"))
            for bone in obj.pose.bones if obj.pose else ():
                worlds[f"{obj.name}/{bone.name}"] = _world(item.matrix_world @ bone.matrix, metres, False)
        replaced = not item.is_instance and obj.parent and obj.parent.instance_type in ("VERTS", "FACES")
        if obj.type == "MESH" and not owner.hide_render and not replaced and len(obj.data.polygons):
            used = sorted({loop.vertex_index for loop in obj.data.loops})
            points = np.array([(*obj.data.vertices[i].co, 1) for i in used]) @ np.array(Y_UP @ item.matrix_world).T
            surface = surfaces.setdefault(owner.name, {"points": [], "triangles": 0})
            surface["points"] += (points[:, :3] * metres).tolist()
            surface["triangles"] += len(obj.data.loops) - 2 * len(obj.data.polygons)
    return {"worlds": worlds, "surfaces": surfaces}


def _world(matrix: Any, metres: float, aimed: bool) -> list[list[float]]:
    turned = Y_UP @ matrix if aimed else Y_UP @ matrix @ Y_UP.inverted()
    return [[*row[:3], row[3] * metres] for row in turned[:3]]


def corners(name: str) -> dict[str, list[list[float]]]:
    """Return the attributes of an object's triangles' corners, by material. Tangents follow its last UV map."""
    obj = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = obj.to_mesh()
    mesh.calc_loop_triangles()
    mesh.calc_tangents(uvmap=mesh.uv_layers[-1].name)
    found: dict[str, list[list[float]]] = {}
    for triangle in mesh.loop_triangles:
        for loop in (mesh.loops[i] for i in triangle.loops):
            row = [*Y_UP @ mesh.vertices[loop.vertex_index].co, *Y_UP @ loop.normal]
            row += [*Y_UP @ loop.tangent, loop.bitangent_sign]
            for uv in (layer.data[loop.index].uv for layer in mesh.uv_layers):
                row += [uv.x, 1 - uv.y]
            for layer in mesh.color_attributes:
                row += layer.data[loop.vertex_index if layer.domain == "POINT" else loop.index].color
            found.setdefault(mesh.materials[triangle.material_index].name, []).append(row)
    obj.to_mesh_clear()
    return found
