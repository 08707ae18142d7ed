"""Builds a scene in Blender, exports it as FBX in several ways, and records how Blender itself sees it.

blender -b --factory-startup --python-exit-code 1 --python stage.py -- FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper
from mathutils import Matrix

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
FRAMES = (0, 5, 12, 19, 24)


def add(name: str, data: Any = None, parent: Any = None, **settings: Any) -> Any:
    """Adds an object with the given attributes."""
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.parent = parent
    for attribute, value in settings.items():
        setattr(obj, attribute, value)
    return obj


def animate(owner: Any, attribute: str, keys: dict[int, Any]) -> None:
    """Sets a key at each frame."""
    for frame, value in keys.items():
        setattr(owner, attribute, value)
        owner.keyframe_insert(attribute, frame=frame)


def prism(name: str) -> Any:
    """Returns an L-shaped prism, with concave caps, smooth sides, two UV sets and colours."""
    outline = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 3), (0, 3)]
    sides = [(i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) for i in range(6)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(
        [(x, y, z) for z in (0, 1.5) for x, y in outline], [], [(5, 4, 3, 2, 1, 0), tuple(range(6, 12)), *sides]
    )
    for polygon in mesh.polygons[2:]:
        polygon.use_smooth = True
    for number, layer in enumerate(("First", "Second")):
        for i, corner in enumerate(mesh.uv_layers.new(name=layer).data):
            corner.uv = (i % 7 / 7 + number, i % 5 / 5)
    for i, corner in enumerate(mesh.color_attributes.new("Tint", "FLOAT_COLOR", "CORNER").data):
        corner.color = (i / 40, 0.5, 0.002, 0.75)
    return mesh


def materials(folder: Path) -> list[Any]:
    """Returns a material of plain values, and one with a transformed texture."""
    plain, printed = bpy.data.materials.new("Plain"), bpy.data.materials.new("Printed")
    plain.use_nodes = printed.use_nodes = True
    surface = PrincipledBSDFWrapper(plain, is_readonly=False)
    surface.base_color, surface.alpha, surface.emission_color = (0.1, 0.2, 0.3), 0.6, (0.5, 0.25, 0)
    surface.roughness, surface.metallic, surface.emission_strength = 0.3, 0.7, 3
    image = bpy.data.images.new("print", 4, 2)
    image.filepath_raw, image.file_format = str(folder / "print.png"), "PNG"
    image.save()
    texture = PrincipledBSDFWrapper(printed, is_readonly=False).base_color_texture
    texture.image = image
    texture.translation, texture.rotation, texture.scale = (0.25, 0.1, 0), (0, 0, 0.5), (2, 4, 1)
    return [plain, printed]


def build(folder: Path) -> None:
    """Fills the empty scene."""
    shared = prism("Prism")
    for material in materials(folder):
        shared.materials.append(material)
    shared.polygons[1].material_index = 1
    base = add("Base", location=(1, 2, 3), rotation_euler=(0.3, 0.5, 0.7), scale=(1, 2, 0.5))
    add("Skewed", shared, base, location=(0, 1, 0), rotation_euler=(1, 0.2, -0.4))
    add("Mirrored", shared, location=(-4, 0, 0), scale=(-1, 1, 1))
    mover = add("Mover", prism("Moving"), base)
    animate(mover, "location", {0: (0, 0, 0), 24: (3, -1, 2)})
    animate(mover, "rotation_euler", {0: (0, 0, 0), 10: (1, 2, 0), 24: (0, 1, 7)})
    animate(mover, "scale", {0: (1, 1, 1), 24: (2, 0.5, 1)})

    blob = add("Blob", prism("Morphing"), location=(0, -5, 0))
    blob.shape_key_add(name="Basis")
    for name, vertex, keys in (("Tall", 7, {0: 0.0, 24: 1.0}), ("Wide", 2, {0: 0.8, 12: 0.1})):
        shape = blob.shape_key_add(name=name, from_mix=False)
        shape.data[vertex].co = (3, 1, 4)
        animate(shape, "value", keys)
    blob.vertex_groups.new(name="Mask").add([2], 0.5, "REPLACE")
    shape.vertex_group = "Mask"

    rig = add("Rig", bpy.data.armatures.new("Rig"), location=(5, 0, 1), rotation_euler=(0, 0, 0.6))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bone = None
    for i in range(6):
        parent, bone = bone, rig.data.edit_bones.new(f"Bone{i}")
        bone.head, bone.tail, bone.parent = (0, i / 2, 0), (0.1, i / 2 + 0.5, 0.2), parent
    bpy.ops.object.mode_set(mode="OBJECT")
    limb = add("Limb", prism("Skinned"), rig, location=(-0.5, 0, 0.25), rotation_euler=(0.2, 0, 0))
    limb.modifiers.new("Rig", "ARMATURE").object = rig
    for i, posed in enumerate(rig.pose.bones):
        # Vertex 0 has no weights, and the last ones have six, which do not sum to 1.
        limb.vertex_groups.new(name=posed.name).add(list(range(1 + 2 * i, 12)), 0.1 + i / 8, "REPLACE")
        posed.rotation_mode = "XYZ"
        animate(posed, "rotation_euler", {0: (0, 0, 0), 24: (0.4, i / 10, -0.3)})

    add("Eye", bpy.data.cameras.new("Eye"), location=(7, -6, 5), rotation_euler=(1.1, 0, 0.8))
    add("Lamp", bpy.data.lights.new("Lamp", "SPOT"), location=(1, 1, 6), rotation_euler=(0.2, 0.4, 0))


def placed(obj: Any) -> dict[str, Any]:
    """Describes an evaluated object in a Y-up world, with an entry for each corner of its mesh."""
    world = Y_UP @ obj.matrix_world
    found: dict[str, Any] = {"World": [list(row) for row in world[:3]]}
    if obj.type == "MESH":
        mesh = obj.data
        mesh.calc_normals_split()
        turn = world.to_3x3().inverted_safe().transposed()
        found["Positions"] = [x for c in mesh.loops for x in world @ mesh.vertices[c.vertex_index].co]
        found["Normals"] = [x for c in mesh.loops for x in (turn @ c.normal).normalized()]
        found["UVs"] = [[x for c in layer.data for x in (c.uv[0], 1 - c.uv[1])] for layer in mesh.uv_layers]
        found["Colors"] = [[x for c in layer.data for x in c.color] for layer in mesh.color_attributes]
    return found


def describe(frame: float) -> dict[str, Any]:
    """Describes every object at a frame."""
    scene = bpy.context.scene
    scene.frame_set(int(frame), subframe=frame % 1)
    graph = bpy.context.evaluated_depsgraph_get()
    objects = {obj.name: placed(obj.evaluated_get(graph)) for obj in scene.objects}
    return {"Time": frame * scene.render.fps_base / scene.render.fps, "Objects": objects}


def main(folder: Path) -> None:
    """Writes the FBX files and frames.json."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, FRAMES[-1]
    build(folder)
    (folder / "frames.json").write_text(json.dumps([describe(frame) for frame in FRAMES]))
    bpy.context.scene.frame_set(0)
    variants: dict[str, dict[str, Any]] = {
        "default": {},
        "embedded": {"path_mode": "COPY", "embed_textures": True, "apply_scale_options": "FBX_SCALE_ALL"},
        "z-up": {"axis_forward": "Y", "axis_up": "Z"},
        "x-down": {"axis_forward": "Z", "axis_up": "-X"},
    }
    for name, options in variants.items():
        bpy.ops.export_scene.fbx(
            filepath=str(folder / f"{name}.fbx"),
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
            **options,
        )


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
