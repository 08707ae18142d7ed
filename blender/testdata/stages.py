"""Scenes that between them have all that the add-on carries."""

import contextlib
import io
import random
from typing import Any

import bpy
import numpy
from kit import change, collection, geometry_nodes, image, instance, key, material, node, png, prism, put, show, socket
from mathutils import Euler, Matrix

TURN = (0.3, -0.5, 1.1)


def transforms() -> None:
    mesh = prism("Prism")
    base = put("Base", mesh, location=(1, 2, 3), rotation_euler=TURN, scale=(1, 2, 0.5))
    sheared = put("Sheared", mesh, base, rotation_euler=(0.7, 0.2, 0.4))
    put("Mirrored", mesh, sheared, location=(0, 1, 0), scale=(-1, 1, 2))
    put("Inside out", mesh, base, rotation_mode="QUATERNION", rotation_quaternion=(1, 2, 3, 4), scale=(-1, -1, -1))
    flat = put("Flat", mesh, base, rotation_euler=TURN, scale=(1, 0, 2))
    put("On flat", mesh, flat, location=(1, 1, 1), rotation_euler=TURN)
    put("On nothing", mesh, put("Nothing", mesh, scale=(0, 0, 0), location=(4, 0, 0)), location=(1, 0, 0))
    put("Delta", mesh, delta_location=(0, 0, 2), delta_scale=(2, 1, 1), rotation_mode="ZXY", rotation_euler=TURN)
    bpy.context.view_layer.update()
    put("Kept", mesh, sheared, location=(5, 0, 0)).matrix_parent_inverse = sheared.matrix_world.inverted()
    eye = put("Eye", bpy.data.cameras.new("Eye"), base, location=(0, -5, 1))
    eye.constraints.new("TRACK_TO").target = sheared
    put("Held", mesh, eye, location=(0, 0, -2))
    put("Lamp", bpy.data.lights.new("Lamp", "SPOT"), eye, rotation_euler=TURN)
    put("On a vertex", mesh, base, parent_type="VERTEX", parent_vertices=(2, 0, 0))
    put("Under unseen", mesh, put("Unseen", mesh, base, hide_render=True), location=(0, 0, 3))


def forest(seed: int = 1) -> None:
    """A random hierarchy, with every awkward scale and parent inverse."""
    pick, mesh = random.Random(seed), prism("Prism")
    made: list[Any] = [None]
    for i in range(200):
        a, b, c, d = ([pick.uniform(-3, 3) for _ in range(3)] for _ in range(4))
        scale = [pick.choice((1, 1, 1, 1, 0.7, 1.3, -1, -0.8)) if pick.random() > 0.02 else 0 for _ in range(3)]
        made.append(put(f"Tree{i}", mesh, pick.choice(made), location=a, rotation_euler=b, scale=scale))
        if pick.random() < 0.4:
            made[-1].matrix_parent_inverse = Matrix.LocRotScale(
                c, Euler(d), (1, pick.choice((1, 0.8, -1)), 1)
            ).inverted()


def modifiers() -> None:
    mesh = prism("Shared", 6)
    put("Plain", mesh)
    put("Twin", mesh, location=(3, 0, 0))
    for name in ("Smooth", "Smooth twin"):
        put(name, mesh, location=(0, len(name), 0)).modifiers.new("Smooth", "SUBSURF")
    row = put("Row", mesh, scale=(1, 1, -1))
    row.modifiers.new("Row", "ARRAY").count = 3
    row.modifiers.new("Mirror", "MIRROR").mirror_object = put("Glass", location=(-2, 0, 0), rotation_euler=TURN)
    put("Word", change(bpy.data.curves.new("Word", "FONT"), body="Hi", extrude=0.1), location=(0, 0, 4))
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, 0, -4))
    change(bpy.context.object.data, name="Ring", bevel_depth=0.1)
    bpy.ops.object.metaball_add(location=(8, 0, 0))


def instances() -> None:
    lamp, room = collection("Lamp"), collection("Room")
    lamp.instance_offset = (1, 0, 0.5)
    stand = put("Stand", prism("Stand"), into=lamp, location=(1, 0, 0), scale=(1, 2, 1))
    put("Shade", prism("Shade", 5), stand, into=lamp, location=(0, 0, 2), rotation_euler=TURN)
    instance("Corner lamp", lamp, into=room, location=(2, 2, 0), rotation_euler=TURN)
    put("Floor", prism("Floor"), into=room)
    instance("Room A", room, location=(10, 0, 0))
    instance("Room B", room, rotation_euler=TURN, scale=(-1, 2, 1))

    rock = put("Rock", prism("Rock", 3), location=(0, -5, 0))
    for name, kind in (("Rocks", "ObjectInfo"), ("Lamps", "CollectionInfo"), ("Cubes", "MeshCube")):
        tree, points, output = geometry_nodes(put(name, prism(name), location=(0, 4, len(name)), scale=(2, 1, 1)))
        scatter = node(tree, "GeometryNodeInstanceOnPoints", output)
        tree.links.new(points, scatter.inputs["Points"])
        node(tree, "GeometryNodeInputPosition", scatter.inputs["Rotation"])
        source = node(tree, "GeometryNode" + kind, scatter.inputs["Instance"], "Geometry" if name == "Rocks" else 0)
        if name != "Cubes":
            source.inputs[0].default_value = rock if name == "Rocks" else lamp
        if name == "Rocks":
            source.inputs["As Instance"].default_value = True
    put("Stud", prism("Stud"), put("Studded", prism("Studded"), instance_type="VERTS"), scale=(0.1, 0.1, 0.1))


def rig() -> None:
    """A skinned mesh with shape keys, a bone that holds a sword, and a constraint, all in one action."""
    armature = put("Rig", bpy.data.armatures.new("Rig"), location=(1, 0, 0), rotation_euler=TURN, scale=(2, 2, 2))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    upper = change(armature.data.edit_bones.new("Upper"), head=(0, 0, -1), tail=(0.1, 0, 0), roll=0.4)
    change(armature.data.edit_bones.new("Lower"), head=(0.1, 0, 0), tail=(0, 0.2, 1), parent=upper)
    bpy.ops.object.mode_set(mode="OBJECT")

    arm = put("Arm", prism("Arm", 8), armature, location=(0, 0.2, 0), rotation_euler=(0, 0.1, 0))
    groups = [arm.vertex_groups.new(name=name) for name in ("Unrelated", "Lower", "Upper")]
    for i in range(1, 16):  # the first has no weights
        for group, weight in zip(groups, (1, i / 20, 0.3), strict=True):
            group.add([i], weight, "REPLACE")
    arm.modifiers.new("Rig", "ARMATURE").object = armature
    arm.shape_key_add(name="Basis")
    for i, name in enumerate(("Bulge", "Dent")):
        shape = arm.shape_key_add(name=name, from_mix=False)
        shape.data[3 + i].co.x += 0.5
        shape.value = 0.25
    sword = put("Sword", prism("Sword"), armature, parent_type="BONE", parent_bone="Lower", location=(0, 0.5, 0))
    put("Watcher", prism("Watcher"), location=(5, 5, 0)).constraints.new("DAMPED_TRACK").target = sword

    upper, lower = armature.pose.bones
    key(upper, "rotation_quaternion", (1, 0.1, 0, 0), (0.7, 0.7, 0, 0.1), (0, 0.2, 1, 0))
    key(upper, "scale", (1, 1, 1), (1, 1.5, 1), (1, 1, 1))
    key(change(lower, rotation_mode="XYZ"), "rotation_euler", (0, 0, 0.2), (1, 0, 0), (0, 2, 1))
    key(armature, "location", (1, 0, 0), (2, 1, 0), (3, 0, 1))
    armature.animation_data.action.name = "Wave"
    key(arm.data.shape_keys.key_blocks["Bulge"], "value", 0.5, 1, 0)
    arm.data.shape_keys.animation_data.action.name = "Flex"
    bpy.context.scene.frame_set(3)


def oddities() -> None:
    """What real files have, and tidy ones do not."""
    for name in ("a/b#mesh/c", "A", "a", "日本語", " ", 'quote" \\'):
        material(name, put(name, prism(name), location=(len(name), 0, 0)).data)
    put("No bones", bpy.data.armatures.new("No bones"))
    put("No vertices", bpy.data.meshes.new("No vertices")).modifiers.new("Smooth", "SUBSURF")
    instance("Of nothing", collection("Empty"))
    slots = put("Empty slot", prism("Empty slot")).data
    slots.materials.append(None)
    slots.polygons[0].material_index = 7

    orphan = put("Excluded parent", prism("Excluded"), into=collection("Excluded", True), location=(0, 0, 9))
    put("Orphan", prism("Orphan"), orphan, rotation_euler=TURN)
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True

    blob = put("Blob", prism("Blob"), location=(0, 6, 0))
    blob.shape_key_add(name="Basis")
    change(blob.shape_key_add(name="Lump"), value=0.6).data[0].co.z += 1
    blob.modifiers.new("Smooth", "SUBSURF")

    meadow = put("Meadow", prism("Meadow"), location=(0, -6, 0))
    meadow.modifiers.new("Grass", "PARTICLE_SYSTEM")
    change(meadow.particle_systems[0].settings, type="HAIR", count=20, render_type="OBJECT", instance_object=blob)

    path = put("Fence", bpy.data.curves.new("Fence", "CURVE"), location=(9, 0, 0))
    tree, _, output = geometry_nodes(path)
    join = node(tree, "GeometryNodeJoinGeometry", output)
    node(tree, "GeometryNodeMeshCone", join.inputs[0])
    node(tree, "GeometryNodeMeshCube", node(tree, "GeometryNodeGeometryToInstance", join.inputs[0]).inputs[0])


def attributes() -> None:
    """A mesh with smooth and flat faces, two UV maps, two kinds of colour, and an unused material."""
    pick = random.Random(2)
    bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12)
    mesh = bpy.context.object.data
    bumpy = material("Bumpy", mesh)
    material("Unused", mesh)
    material("Plain", mesh)
    for face in mesh.polygons:
        face.use_smooth, face.material_index = face.index % 5 > 0, 2 * (face.index % 3 == 0)
    for corner in mesh.uv_layers.new(name="Second").data:
        corner.uv = 2 * corner.uv.y, corner.uv.x
    mesh.color_attributes.new("Fine", "FLOAT_COLOR", "POINT")
    mesh.color_attributes.new("Coarse", "BYTE_COLOR", "CORNER")
    mesh.color_attributes.render_color_index = 0
    for item in (item for layer in mesh.color_attributes for item in layer.data):
        item.color = [pick.choice((0.2, 1)), 0.5, 0, 1]
    normals = node(bumpy.node_tree, "ShaderNodeNormalMap", socket(bumpy, "Normal"))
    texture = show(bumpy, image("Bumps", (128, 128, 255, 255)), normals.inputs["Color"])
    node(bumpy.node_tree, "ShaderNodeUVMap", texture.inputs["Vector"], uv_map="Second")


def materials(folder: str) -> None:
    def worn(name: str) -> Any:
        return material(name, put(name, prism(name)).data)

    plain = change(worn("Plain"), blend_method="BLEND", use_backface_culling=True)
    for names, value in {
        ("Base Color",): (0.1, 0.2, 0.3, 1), ("Alpha",): 0.6, ("Metallic",): 0.7, ("Roughness",): 0.3, ("IOR",): 1.25,
        ("Emission Color", "Emission"): (0.5, 0.25, 0, 1), ("Emission Strength",): 3,
        ("Coat Weight", "Clearcoat"): 0.4, ("Transmission Weight", "Transmission"): 0.2,
    }.items():  # fmt: skip
        socket(plain, *names).default_value = value

    printed = worn("Printed")
    texture = show(printed, bpy.data.images.load(png(f"{folder}/print.png", (255, 0, 0, 255), (10, 20, 30, 40))))
    change(texture, extension="EXTEND", interpolation="Closest")
    mapping = node(printed.node_tree, "ShaderNodeMapping", texture.inputs["Vector"])
    node(printed.node_tree, "ShaderNodeTexCoord", mapping.inputs["Vector"], "UV")
    for name, value in {"Location": (0.25, 0.1, 0), "Rotation": (0, 0, 0.5), "Scale": (2, 4, 1)}.items():
        mapping.inputs[name].default_value = value

    packed, picture = worn("Packed"), bpy.data.images.load(png(f"{folder}/packed.png", (1, 2, 3, 255)))
    picture.colorspace_settings.name = "Non-Color"
    picture.pack()
    picture.filepath_raw = "//gone.png"
    split = node(packed.node_tree, "ShaderNodeSeparateColor", socket(packed, "Roughness"), "Green")
    packed.node_tree.links.new(split.outputs["Blue"], socket(packed, "Metallic"))
    show(packed, picture, split.inputs[0])

    generated = worn("Generated")
    show(generated, change(bpy.data.images.new("Fill", 1, 1), generated_color=(0, 1, 0, 1)))
    bright = change(bpy.data.images.new("Bright", 1, 1, float_buffer=True), pixels=(4, 2, 0.5, 1))
    show(generated, bright, socket(generated, "Emission Color", "Emission"))

    slot = put("Repainted", bpy.data.meshes["Plain"]).material_slots[0]
    change(slot, link="OBJECT", material=printed)


def furniture() -> None:
    """Cameras, lights, colliders, properties, and references to the rest of a project."""
    change(bpy.context.scene.render, resolution_x=1600, resolution_y=900)
    put("Eye", change(bpy.data.cameras.new("Eye"), lens=50, clip_start=0.5, clip_end=200))
    put("Plan", change(bpy.data.cameras.new("Plan"), type="ORTHO", ortho_scale=16))
    put("Sun", change(bpy.data.lights.new("Sun", "SUN"), energy=2, color=(1, 0.5, 0.25)))
    put("Spot", change(bpy.data.lights.new("Spot", "SPOT"), energy=10, spot_size=numpy.pi / 2, spot_blend=0.2))
    for shape in ("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONVEX_HULL", "MESH"):
        bpy.ops.mesh.primitive_cube_add()
        body = change(bpy.context.object, name=shape)
        body.data.transform(Matrix.Diagonal((1, 2, 3, 1)))
        bpy.ops.rigidbody.object_add(type="PASSIVE" if shape == "MESH" else "ACTIVE")
        change(body.rigid_body, collision_shape=shape, mass=96, friction=0.25, restitution=0.75)
    guard = put('Guard "é"', quarry_tags="enemy, slow", quarry_scripts="scripts/guard.lua")
    for name, value in {"health": 40, "speed": 1.5, "says": "<hi>\n", "path": [1.0, 2.0], "bag": {"gold": 3}}.items():
        guard[name] = value
    put("Proxy", prism("Proxy"), location=(0, 0, 7), quarry_asset="Props/CRATE.obj")
    put("Piece", quarry_asset="props/set.prefab#node/b")
    material("Stand-in", put("Wall", prism("Wall")).data).quarry_asset = "//../oak.material"


def imported(path: str) -> bool:
    """Say whether Blender could import anything visible from a model."""
    vars(numpy)["bool"] = bool  # Debian 12's numpy lacks what its Blender's importers use
    importers = {"obj": bpy.ops.wm.obj_import, "fbx": bpy.ops.import_scene.fbx}
    with contextlib.redirect_stderr(io.StringIO()), contextlib.redirect_stdout(io.StringIO()):
        try:
            importers.get(path.rpartition(".")[2].lower(), bpy.ops.import_scene.gltf)(filepath=path)
        except RuntimeError:
            return False
    return any(obj.visible_get() for obj in bpy.context.scene.objects)
