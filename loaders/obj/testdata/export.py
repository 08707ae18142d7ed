"""Exports a model with Blender, imports it again, and writes what Blender made of the files."""

import json
import sys
from pathlib import Path

import bpy

folder = Path(sys.argv[-1])


def material(name: str, **inputs: object) -> bpy.types.Material:
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    for key, value in inputs.items():
        made.node_tree.nodes["Principled BSDF"].inputs[key.replace("_", " ")].default_value = value
    return made


def export(name: str, **options: bool) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    materials = [
        material("Gold", Base_Color=(1, 0.7, 0.2, 1), Metallic=0.9, Roughness=0.3),
        material("Glass", Base_Color=(0.2, 0.4, 0.6, 1), Alpha=0.4, Roughness=0.1, IOR=1.33, Specular=0.25),
        material("Lamp", Emission=(1, 0.5, 0, 1), Roughness=0.8),
    ]
    bpy.ops.mesh.primitive_torus_add(major_segments=12, minor_segments=5, rotation=(0.3, 0.2, 0.1))
    mesh = bpy.context.object.data
    colors = mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
    for i, vertex in enumerate(mesh.vertices):
        vertex.co.z += 0.02 * (i % 3)
        colors.data[i].color = (i / 60, 0.5, 0.02, 1)
    for made in materials:
        mesh.materials.append(made)
    for face in mesh.polygons:
        face.use_smooth, face.material_index = True, face.index % 3
    bpy.ops.wm.obj_export(filepath=str(folder / name), export_colors=True, export_smooth_groups=True, **options)


def read(name: str) -> dict[str, object]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(folder / name))
    mesh = bpy.context.selected_objects[0].data
    mesh.calc_normals_split()
    corners = []
    for face in mesh.polygons:
        for i in face.loop_indices:
            loop, uv = mesh.loops[i], mesh.uv_layers[0].data[i].uv
            position, color = (
                mesh.vertices[loop.vertex_index].co,
                mesh.color_attributes[0].data[loop.vertex_index].color,
            )
            corners.append(
                {
                    "slot": mesh.materials[face.material_index].name,
                    "values": [*position, *loop.normal, uv.x, 1 - uv.y, *color],
                }
            )
    materials = {}
    for made in mesh.materials:
        value = {i.name: i.default_value for i in made.node_tree.nodes["Principled BSDF"].inputs}
        materials[made.name] = [
            *value["Base Color"][:3],
            value["Alpha"],
            value["Metallic"],
            value["Roughness"],
            value["IOR"],
            2 * value["Specular"],
            *(x * value["Emission Strength"] for x in value["Emission"][:3]),
        ]
    return {"corners": corners, "materials": materials}


export("phong.obj")
export("pbr.obj", export_pbr_extensions=True, export_normals=False)
(folder / "blender.json").write_text(json.dumps({name: read(name) for name in ("phong.obj", "pbr.obj")}))
