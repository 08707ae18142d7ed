"""Writes, for each corner of some meshes, Blender's MikkTSpace tangent and its inputs, with glTF's V."""

import json
import sys

import bpy


def corners(smooth: bool, mirror: bool = False, pinch: bool = False) -> dict[str, list[float]]:
    """Measures the active object. Mirror folds its UVs in two; pinch leaves some triangles no area in UV."""
    model = bpy.context.object
    model.modifiers.new("Triangles", "TRIANGULATE")
    bpy.ops.object.modifier_apply(modifier="Triangles")
    mesh = model.data
    mesh.polygons.foreach_set("use_smooth", [smooth] * len(mesh.polygons))
    for at in mesh.uv_layers[0].data:
        if mirror:
            at.uv.x = abs(at.uv.x - 0.5)
        if pinch and 0.4 < at.uv.x < 0.45:
            at.uv.x = 0.4375
    mesh.update()
    mesh.calc_tangents()
    out: dict[str, list[float]] = {"positions": [], "normals": [], "uvs": [], "tangents": []}
    for loop, at in zip(mesh.loops, mesh.uv_layers[0].data, strict=True):
        out["positions"] += mesh.vertices[loop.vertex_index].co[:]
        out["normals"] += loop.normal[:]
        out["uvs"] += [at.uv.x, 1 - at.uv.y]
        out["tangents"] += [*loop.tangent, loop.bitangent_sign]
    return out


models = {}
bpy.ops.mesh.primitive_monkey_add()
models["smooth monkey"] = corners(True)
bpy.ops.mesh.primitive_monkey_add()
models["flat monkey"] = corners(False)
bpy.ops.mesh.primitive_uv_sphere_add()
models["mirrored sphere"] = corners(True, mirror=True)
bpy.ops.mesh.primitive_uv_sphere_add()
models["pinched sphere"] = corners(True, pinch=True)
bpy.ops.mesh.primitive_torus_add()
models["torus"] = corners(True)
with open(sys.argv[-1], "w", encoding="utf-8") as file:
    json.dump(models, file)
