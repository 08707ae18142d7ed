"""Reading Blender's data in bulk, and all that differs between its versions."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import bpy
import numpy as np

# What Blender 4.0 calls the inputs of the Principled BSDF, and what they were called before.
_OLD_INPUTS = {
    "Specular IOR Level": "Specular",
    "Emission Color": "Emission",
    "Coat Weight": "Clearcoat",
    "Coat Roughness": "Clearcoat Roughness",
    "Coat Normal": "Clearcoat Normal",
    "Sheen Weight": "Sheen",
    "Transmission Weight": "Transmission",
    "Subsurface Weight": "Subsurface",
}


def floats(items: Any, name: str, width: int) -> np.ndarray:
    """Return a row for each item of a collection."""
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def matrices(items: Any, name: str) -> np.ndarray:
    return floats(items, name, 16).reshape(-1, 4, 4).transpose(0, 2, 1)


def indices(items: Any, struct: str, name: str, width: int = 1) -> np.ndarray:
    """Return a flat array of a property of the named type of struct."""
    values: np.ndarray = np.empty(len(items) * width, _integer(struct, name))
    items.foreach_get(name, values)
    return values.view(np.int32)


@cache
def _integer(struct: str, name: str) -> type:
    """With the wrong sign, foreach_get is ten times slower."""
    return np.uint32 if getattr(bpy.types, struct).bl_rna.properties[name].subtype == "UNSIGNED" else np.int32


def corner_normals(mesh: Any) -> np.ndarray:
    if bpy.app.version >= (4, 1):
        return floats(mesh.corner_normals, "vector", 3)
    mesh.calc_normals_split()
    return floats(mesh.loops, "normal", 3)


def corner_uvs(layer: Any) -> np.ndarray:
    return floats(layer.uv, "vector", 2) if bpy.app.version >= (3, 5) else floats(layer.data, "uv", 2)


def shader_input(node: Any, name: str) -> Any:
    """Return an input by its name in Blender 4, or None."""
    return node.inputs.get(name) or node.inputs.get(_OLD_INPUTS.get(name, name))


def node_tree(material: Any) -> Any:
    return material.node_tree if bpy.app.version >= (5, 0) or material.use_nodes else None


def image(key: tuple[str, str | None]) -> Any:
    """Return the image with a name and the path of a library, or None.

    From 5.0, packed linked data has a second library with the same path, which Blender's lookup passes over.
    """
    found = bpy.data.images.get(key)
    if found is None and key[1] is not None:
        return next((i for i in bpy.data.images if i.library and (i.name, i.library.filepath) == key), None)
    return found


def blend_method(material: Any) -> str | None:
    """From 4.2, only the nodes say how alpha is used."""
    return material.blend_method if bpy.app.version < (4, 2) else None


def slot_of(user: Any) -> Any:
    """Return the slot through which animation data or a strip uses its action; before 4.4, None."""
    return getattr(user, "action_slot", None)


def slots_of(action: Any) -> list[Any]:
    return list(action.slots) if bpy.app.version >= (4, 4) else [None]


def play(block: Any, action: Any, slot: Any) -> None:
    """Have one action alone animate a block."""
    animation = block.animation_data_create()
    animation.use_tweak_mode = animation.use_nla = False
    animation.action, animation.action_influence, animation.action_blend_type = action, 1, "REPLACE"
    if slot is not None:
        animation.action_slot = slot


def fcurves(action: Any, slot: Any) -> Iterator[Any]:
    if bpy.app.version < (4, 4):
        yield from action.fcurves
    elif slot is not None:
        for bag in (strip.channelbag(slot) for layer in action.layers for strip in layer.strips):
            yield from bag.fcurves if bag else ()
