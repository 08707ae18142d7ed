"""Build a small scene in Blender, export it as scene.glb, and write what Blender holds to scene.json.

    blender -b --factory-startup --python-exit-code 1 --python export_scene.py -- FOLDER

The figures come from Blender's own data, not from its exporter, in glTF's conventions.
"""

import json
import sys
from pathlib import Path

import bpy
from bpy.types import Material, Object
from mathutils import Vector


def y_up(v: Vector) -> list[float]:
    return [v.x, v.z, -v.y]


def make_material(name: str, inputs: dict[str, object], double_sided: bool) -> Material:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.use_backface_culling = not double_sided
    for socket, value in inputs.items():
        material.node_tree.nodes["Principled BSDF"].inputs[socket].default_value = value
    return material


def describe_material(material: Material) -> dict[str, object]:
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    emission = inputs.get("Emission Color") or inputs["Emission"]
    return {
        "BaseColor": [*inputs["Base Color"].default_value[:3], inputs["Alpha"].default_value],
        "Metallic": inputs["Metallic"].default_value,
        "Roughness": inputs["Roughness"].default_value,
        "Emission": [c * inputs["Emission Strength"].default_value for c in emission.default_value[:3]],
        "DoubleSided": not material.use_backface_culling,
    }


def describe_corners(model: Object) -> list[dict[str, object]]:
    mesh = model.data
    mesh.calc_tangents()
    corners = []
    for face in mesh.polygons:
        for index in face.loop_indices:
            loop = mesh.loops[index]
            corners.append(
                {
                    "World": y_up(model.matrix_world @ mesh.vertices[loop.vertex_index].co),
                    "Normal": y_up(loop.normal),
                    "Tangent": [*y_up(loop.tangent), loop.bitangent_sign],
                    "UVs": [
                        x for layer in mesh.uv_layers for x in (layer.data[index].uv.x, 1 - layer.data[index].uv.y)
                    ],
                    "Material": mesh.materials[face.material_index].name,
                }
            )
    return corners


def build() -> list[Object]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    brass = make_material("Brass", {"Base Color": (0.9, 0.6, 0.2, 1), "Metallic": 0.875, "Roughness": 0.3}, True)
    glow = make_material("Glow", {"Base Color": (0.1, 0.2, 0.3, 1), "Alpha": 0.5, "Emission Strength": 4}, False)
    glow.blend_method = "BLEND"
    inputs = glow.node_tree.nodes["Principled BSDF"].inputs
    (inputs.get("Emission Color") or inputs["Emission"]).default_value = (1, 0.5, 0.25, 1)

    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3), rotation=(0.3, 0.5, 0.7))
    box = bpy.context.object
    box.scale = (1, 2, -0.5)
    bpy.ops.mesh.primitive_uv_sphere_add(segments=10, ring_count=6, location=(0, 3, 0), rotation=(1, 0, 0.4))
    ball = bpy.context.object
    bpy.ops.object.shade_smooth()
    ball.parent = box

    for model in (box, ball):
        mesh = model.data
        mesh.materials.append(brass)
        mesh.materials.append(glow)
        for face in mesh.polygons:
            face.material_index = face.index % 2
        for corner in mesh.uv_layers.new(name="Lightmap").data:
            corner.uv = (corner.uv.y * 3, corner.uv.x - 2)
    for corner in box.data.uv_layers[0].data:  # Mirrored, so that both signs of bitangent occur.
        corner.uv.x = 1 - corner.uv.x
    bpy.context.view_layer.update()
    return [box, ball]


def main() -> None:
    folder = Path(sys.argv[-1])
    models = build()
    bpy.ops.export_scene.gltf(filepath=str(folder / "scene.glb"), export_tangents=True)
    facts = {
        "Corners": {model.name: describe_corners(model) for model in models},
        "Materials": {material.name: describe_material(material) for material in bpy.data.materials},
    }
    (folder / "scene.json").write_text(json.dumps(facts))


main()
