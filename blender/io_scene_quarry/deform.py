"""Meshes that the game deforms: by shape keys, and by an armature."""

from typing import Any

import numpy as np

from . import compat, names, records, surface
from .assets import Assets
from .draft import Blob, Draft
from .hierarchy import label_of
from .names import Dep
from .scratch import shape_keys
from .surface import Morph, Surface


def armature_of(obj: Any) -> Any:
    """Return the armature that skins an object through its vertex groups, or None."""
    if obj.type != "MESH":
        return None
    for modifier in obj.modifiers:
        if modifier.type == "ARMATURE" and modifier.show_viewport and modifier.object and modifier.use_vertex_groups:
            return modifier.object
    return obj.parent if obj.parent_type == "ARMATURE" else None


def read(assets: Assets, obj: Any, armature: Any, tangents: str | None) -> Surface | None:
    """Read an object with all its modifiers but the armature's, and with its shape keys as morphs."""
    with assets.scratch.copies([obj]) as (copy,):
        copy.animation_data_clear()
        copy.show_only_shape_key = False
        if armature:
            for modifier in copy.modifiers:
                modifier.show_viewport &= modifier.type != "ARMATURE" or modifier.object != armature
            if copy.parent_type == "ARMATURE":
                copy.parent_type = "OBJECT"
        blocks = _zero(shape_keys(copy))
        with surface.mesh_of(copy.evaluated_get(assets.scratch.evaluate())) as mesh:
            influences = _influences(mesh, obj, armature) if armature else None
            rest = surface.read(mesh, tangents)
        if rest is None:
            return None
        rest.influences = influences
        for block, original in zip(blocks, shape_keys(obj).key_blocks[1:] if blocks else (), strict=True):
            block.value = 1
            with surface.mesh_of(copy.evaluated_get(assets.scratch.evaluate())) as mesh:
                positions, normals = compat.floats(mesh.vertices, "co", 3), compat.corner_normals(mesh)
            block.value = 0
            if (positions.shape, normals.shape) != (rest.positions.shape, rest.normals.shape):
                assets.report.warn(obj, f'the shape key "{block.name}" is left out: modifiers change its vertex count')
                positions, normals = rest.positions, rest.normals
            rest.morphs.append(Morph(block.name, original.value, positions - rest.positions, normals - rest.normals))
        return rest


def skin(assets: Assets, obj: Any, armature: Any) -> Dep:
    """Add an object's skin. Its last joint is the object itself, which holds the vertices that no bone moves."""
    _check_skinning(assets, obj, armature)
    bones = list(_joints(obj, armature).values())
    labels = [label_of(assets, armature, bone) for bone in bones] + [label_of(assets, obj)]
    to_armature = np.linalg.pinv(np.array(armature.matrix_world)) @ np.array(obj.matrix_world)
    binds = [np.linalg.inv(np.array(bone.matrix_local)) @ to_armature for bone in bones] + [np.identity(4)]
    tables = Blob()
    record = records.SKIN.pack(
        joints=tables.array(names.keys_of(labels)),
        inverse_binds=tables.array(assets.space.matrices(binds)[:, :3].astype(np.float32)),
    )
    return assets.add(obj, Draft(assets.name("skin", obj), "Skin", record, bytes(tables)))


def _zero(keys: Any) -> list[Any]:
    """Set a copy's shape keys to 0, free to be set to 1, and return all but the basis."""
    if keys is None:
        return []
    keys.animation_data_clear()
    for block in keys.key_blocks:
        block.slider_min, block.slider_max, block.value = -1, 1, 0
    return list(keys.key_blocks[1:])


def _joints(obj: Any, armature: Any) -> dict[int, Any]:
    """Return the bones that deform an object, by the numbers of their vertex groups."""
    bones = ((group.index, armature.data.bones.get(group.name)) for group in obj.vertex_groups)
    return {index: bone for index, bone in bones if bone and bone.use_deform}


def _influences(mesh: Any, obj: Any, armature: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return every point's joints and weights, the heaviest first. Blender has no bulk access to these."""
    joint_of = {group: joint for joint, group in enumerate(_joints(obj, armature))}
    rows = []
    for vertex in mesh.vertices:
        row = [(g.weight, joint_of[g.group]) for g in vertex.groups if g.weight > 0 and g.group in joint_of]
        rows.append(sorted(row, reverse=True) if sum(weight for weight, _ in row) > 1e-4 else [(1, len(joint_of))])
    width = -(-max(map(len, rows), default=1) // 4) * 4
    table = np.array([row + [(0, 0)] * (width - len(row)) for row in rows], np.float32).reshape(-1, width, 2)
    return table[..., 1], table[..., 0] / table[..., 0].sum(axis=1, keepdims=True)


def _check_skinning(assets: Assets, obj: Any, armature: Any) -> None:
    after = False
    for modifier in (modifier for modifier in obj.modifiers if modifier.show_viewport):
        if after:
            assets.report.warn(obj, f'the modifier "{modifier.name}" is applied before the armature, and not after it')
        elif modifier.type == "ARMATURE" and modifier.object == armature:
            after = True
            if modifier.use_deform_preserve_volume or modifier.use_bone_envelopes or modifier.vertex_group:
                assets.report.warn(obj, "skinning is linear, without Preserve Volume, envelopes or a mask")
    if any(bone.bbone_segments > 1 for bone in _joints(obj, armature).values()):
        assets.report.warn(armature, "bendy bones deform as straight ones")
