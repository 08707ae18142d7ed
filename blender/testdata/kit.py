"""Short ways to put things in a scene."""

import math
from typing import Any

import bmesh
import bpy


def reset() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def put(name: str, data: Any = None, parent: Any = None, into: Any = None, **settings: Any) -> Any:
    obj = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(obj)
    obj.parent = parent
    return change(obj, **settings)


def change(thing: Any, **settings: Any) -> Any:
    for name, value in settings.items():
        setattr(thing, name, value)
    return thing


def prism(name: str, sides: int = 4) -> Any:
    """Return a lopsided mesh, which no mirror or turn maps onto itself."""
    shape = bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    bmesh.ops.create_cone(shape, cap_ends=True, segments=sides, radius1=1, radius2=0.6, depth=2, calc_uvs=True)
    for vertex in shape.verts:
        vertex.co.x += 0.3 * vertex.co.z + 0.1 * math.sin(3 * vertex.co.y) + 0.2
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    shape.free()
    return mesh


def collection(name: str, linked: bool = False) -> Any:
    made = bpy.data.collections.new(name)
    if linked:
        bpy.context.scene.collection.children.link(made)
    return made


def instance(name: str, of: Any, **settings: Any) -> Any:
    return put(name, instance_type="COLLECTION", instance_collection=of, **settings)


def material(name: str, mesh: Any = None) -> Any:
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    if mesh:
        mesh.materials.append(made)
    return made


def socket(of: Any, *names: str) -> Any:
    """Return the input of a material's Principled BSDF that has one of the names, which vary with the version."""
    inputs = of.node_tree.nodes["Principled BSDF"].inputs
    return next(inputs[name] for name in names if name in inputs)


def node(tree: Any, kind: str, into: Any = None, output: int | str = 0, **settings: Any) -> Any:
    """Add a node that feeds a socket."""
    made = change(tree.nodes.new(kind), **settings)
    if into:
        tree.links.new(made.outputs[output], into)
    return made


def show(of: Any, picture: Any, into: Any = None, output: str = "Color") -> Any:
    """Feed an image to a socket of a material, or to its base colour."""
    return node(of.node_tree, "ShaderNodeTexImage", into or socket(of, "Base Color"), output, image=picture)


def image(name: str, *pixels: tuple[int, int, int, int]) -> Any:
    """Return a column of pixels, given from the top."""
    made = bpy.data.images.new(name, 1, len(pixels), alpha=True)
    paint(made, *pixels)
    return made


def paint(picture: Any, *pixels: tuple[int, int, int, int]) -> None:
    picture.pixels = [value / 255 for pixel in reversed(pixels) for value in pixel]


def png(path: str, *pixels: tuple[int, int, int, int]) -> str:
    made = image("Temporary", *pixels)
    change(made, filepath_raw=path, file_format="PNG").save()
    bpy.data.images.remove(made)
    return path


def geometry_nodes(obj: Any) -> tuple[Any, Any, Any]:
    """Give an object an empty tree. Return that, the socket of its input, and that of its output."""
    tree = obj.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new(obj.name, "GeometryNodeTree")
    if bpy.app.version >= (4, 0):
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    else:
        for sockets in (tree.inputs, tree.outputs):
            sockets.new("NodeSocketGeometry", "Geometry")
    return tree, tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0]


def key(thing: Any, name: str, *values: Any) -> None:
    """Key a property at frames 1, 6, 11 and so on."""
    for i, value in enumerate(values):
        setattr(thing, name, value)
        thing.keyframe_insert(name, frame=1 + 5 * i)


def enter(mode: str, obj: Any) -> None:
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode=mode)


def save(path: str) -> None:
    bpy.ops.wm.save_as_mainfile(filepath=path)
