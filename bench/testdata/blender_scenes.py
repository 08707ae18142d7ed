"""The scenes of the Blender benchmarks."""

import time
from collections.abc import Callable
from typing import Any

import bpy


def triangles(count: int) -> None:
    """One smooth, bumpy mesh with UVs."""
    bpy.ops.wm.read_homefile(use_empty=True)
    side = int((count / 2) ** 0.5) + 1
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=100)
    grid = bpy.context.object
    grid.modifiers.new("Bumps", "DISPLACE").texture = bpy.data.textures.new("Bumps", "CLOUDS")
    bpy.ops.object.modifier_apply(modifier="Bumps")
    bpy.ops.object.shade_smooth()
    grid.data.materials.append(_material("Ground"))


def objects(count: int, meshes: int) -> None:
    """Cubes in families of ten, which share some meshes and ten materials."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_cube_add(size=0.5)
    cube = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    materials = [_material(f"Paint{i}") for i in range(10)]
    shapes = [cube.copy() for _ in range(meshes)]
    for i, shape in enumerate(shapes):
        shape.vertices[0].co.x -= i / meshes
        shape.materials.append(materials[i % 10])
    head = None
    for i in range(count):
        obj = bpy.data.objects.new(f"Cube{i}", shapes[i % meshes])
        bpy.context.scene.collection.objects.link(obj)
        obj.location, obj.rotation_euler = (i % 100, i // 100, 0), (0, 0, i)
        head = head if i % 10 else obj
        obj.parent = head if i % 10 else None
    bpy.context.view_layer.update()


def _material(name: str) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    return material


def texture(side: int) -> Any:
    """Give the first material an image, and return that."""
    tree = bpy.data.materials["Paint0"].node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.new("Paint", side, side)
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return node.image


def seconds(export: Callable[..., set[str]], **settings: Any) -> float:
    start = time.perf_counter()
    assert export(**settings) == {"FINISHED"}
    return time.perf_counter() - start
