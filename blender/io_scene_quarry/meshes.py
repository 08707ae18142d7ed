"""Which objects share a Mesh asset, and what each changes about it."""

from collections.abc import Container, Sequence
from typing import Any

from . import custom, deform, geometry, materials, surface
from .assets import Assets
from .geometry import Geometry
from .names import GAP, Dep
from .rows import Attachment
from .scratch import shape_keys

TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})


def is_plain(obj: Any) -> bool:
    """Say whether an object shows its data as it is."""
    return obj.type != "META" and obj.parent_type in ("OBJECT", "BONE") and not obj.modifiers


def attach(assets: Assets, obj: Any, beside: Container[Any]) -> Attachment | None:
    """Add an object's mesh, if it has faces. It is skinned if its armature is among the objects beside it."""
    data, plain = obj.data, is_plain(obj)
    armature = None if plain else deform.armature_of(obj)
    if armature and armature not in beside:
        assets.report.warn(obj, f'it keeps its present pose, because "{armature.name}" is not exported with it')
        armature = None
    key = ("mesh", data if plain else obj, armature)
    shape, mesh, own = assets.once(key, lambda: _add(assets, obj, armature, data if plain else obj))
    if shape is None:
        return None
    overrides = []
    for submesh, slot in enumerate(obj.material_slots[i] for i in shape.slots if i < len(obj.material_slots)):
        if slot.link == "OBJECT" and slot.material != own[submesh]:
            material = materials.add(assets, slot.material, obj, shape.uv_maps)
            overrides.append((submesh, material if slot.material else materials.add_default(assets)))
    skin = assets.once(("skin", obj), lambda: deform.skin(assets, obj, armature)) if armature else None
    return Attachment(mesh, skin, overrides, shape.weights)


def attach_generated(assets: Assets, instancer: Any, number: int, shape: Geometry, slots: Sequence[Any]) -> Attachment:
    """Add a mesh that exists only as an instance, given its materials by slot."""
    dep = assets.name("instance", instancer, str(number))
    assets.add(instancer, shape.draft(dep, _submeshes(assets, instancer, shape, _in_use(shape, slots)), b""))
    return Attachment(dep)


def read(assets: Assets, evaluated: Any, tangents: str | None) -> Geometry | None:
    """Pack an evaluated object as it stands."""
    with surface.mesh_of(evaluated) as mesh:
        return _pack(assets, surface.read(mesh, tangents))


def _add(assets: Assets, obj: Any, armature: Any, owner: Any) -> tuple[Geometry | None, Dep, list[Any]]:
    """Add the mesh of an object, whose owner is the block that decides its shape. Also return its materials."""
    evaluated = obj.evaluated_get(assets.depsgraph)
    tangents = materials.tangent_map(assets, evaluated)

    def make() -> Geometry | None:
        if armature or shape_keys(obj):
            return _pack(assets, deform.read(assets, obj, armature, tangents))
        return read(assets, evaluated, tangents)

    shape = assets.memo.get(owner, ("mesh", bool(armature)), make, (assets.space.metres, tangents))
    if obj.type == "MESH" and obj.data.shape_keys and not obj.data.shape_keys.use_relative:
        assets.report.warn(obj, "its shape keys are absolute, so only their present shape is kept")
    if shape is None:
        if obj.type == "MESH" and len(evaluated.data.vertices) and obj.instance_type == "NONE":
            assets.report.warn(obj, "it has no faces, and loose edges and vertices are left out")
        return None, GAP, []

    # Modifiers may bring materials of their own.
    slots = (evaluated.data if owner == obj and obj.type == "MESH" else obj.data).materials
    own = _in_use(shape, [material and material.original for material in slots])
    draft = shape.draft(assets.name("mesh", obj.data), _submeshes(assets, obj, shape, own), custom.props(obj.data))
    twin = assets.once(("shape", obj.data, draft.hash), lambda: draft)  # linked duplicates with equal modifiers
    if twin is draft:
        if draft.dep in assets.drafts:
            draft.dep = assets.name("mesh", obj.data, assets.ids[obj])
        assets.add(obj, draft)
    return shape, twin.dep, own


def _pack(assets: Assets, arrays: surface.Surface | None) -> Geometry | None:
    return geometry.pack(arrays, assets.space) if arrays else None


def _in_use(shape: Geometry, slots: Sequence[Any]) -> list[Any]:
    return [slots[i] if i < len(slots) else None for i in shape.slots]


def _submeshes(assets: Assets, obj: Any, shape: Geometry, used: Sequence[Any]) -> list[tuple[str, Dep]]:
    if not shape.finite:
        assets.report.fail(obj, "a vertex is not at a finite position")
    for material in used if shape.tinted else ():
        materials.check_tint(assets, material, obj)
    return [(assets.ids[m] if m else "", materials.add(assets, m, obj, shape.uv_maps)) for m in used]
