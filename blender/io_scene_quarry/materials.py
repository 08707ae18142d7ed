"""Material assets."""

from collections.abc import Sequence
from typing import Any

from . import compat, custom, images, names, records
from .assets import Assets
from .draft import Blob, Draft, Refs
from .look import DEFAULTS, Look
from .names import GAP, Dep
from .records import TextureSlot


def add(assets: Assets, material: Any, user: Any, uv_maps: Sequence[str]) -> Dep:
    """Add a material, for an object whose mesh has the given UV maps."""
    if material is None:
        return GAP
    dep, sets = assets.once(material, lambda: _add(assets, material, user, uv_maps))
    for name, number in sets.items():
        if name in uv_maps and uv_maps.index(name) != number:
            assets.report.warn(
                user, f'material "{material.name}" needs "{name}" to be UV map {number + 1}, as elsewhere'
            )
    return dep


def add_default(assets: Assets) -> Dep:
    """Add what an object's empty slot puts in place of its mesh's material."""
    draft = Draft(assets.project.file.part("default/material"), "Material", records.MATERIAL.pack(**DEFAULTS))
    return assets.drafts.setdefault(draft.dep, draft).dep


def tangent_map(assets: Assets, evaluated: Any) -> str | None:
    """Return the UV map that an object's tangents follow, which is "" for the first, or None if it gets none."""
    for material in (slot.material for slot in evaluated.material_slots):
        for each in _look(assets, material.original).maps if material else ():
            if each.slot in (TextureSlot.NORMAL, TextureSlot.CLEARCOAT_NORMAL):
                return each.placement.uv_map
    return "" if assets.all_tangents else None


def check_tint(assets: Assets, material: Any, user: Any) -> None:
    """Warn if a mesh's colours, which are not all white, show in the game but not in Blender."""
    if material and not custom.text(material, custom.ASSET) and not _look(assets, material).painted:
        assets.report.warn(user, f'its colour attribute tints "{material.name}" in the game, though not in Blender')


def _look(assets: Assets, material: Any) -> Look:
    look = assets.memo.get(material, "look", lambda: Look(material))
    if all(compat.image(each.image) for each in look.maps):
        return look
    assets.memo.forget(material)  # an image has been renamed
    return assets.memo.get(material, "look", lambda: Look(material))


def _add(assets: Assets, material: Any, user: Any, uv_maps: Sequence[str]) -> tuple[Dep, dict[str, int]]:
    """Also return the number of each UV map that the material names."""
    assets.materials[material] = user, uv_maps
    if reference := custom.text(material, custom.ASSET):
        path, label = names.split(reference)
        if not label.startswith("material/") and not path.lower().endswith(".material"):
            assets.report.fail(user, f'material "{material.name}" stands for {reference}, which is not a material')
        return assets.refer(user, reference), {}
    look = _look(assets, material)
    for text in look.warnings:
        assets.report.warn(user, f'material "{material.name}": {text}')
    sets = {name: number for number, name in enumerate(uv_maps) if any(m.placement.uv_map == name for m in look.maps)}
    refs, tables, bindings = Refs(), Blob(), []
    for each in sorted(look.maps, key=lambda each: each.slot):
        if texture := images.add(assets, compat.image(each.image), each.channel, user):
            uv_map, offset, rotation, scale = each.placement
            bindings.append(
                records.TEXTURE_BINDING.pack(
                    slot=each.slot, uv_set=sets.get(uv_map, 0), texture=refs[texture], sampler=each.sampler,
                    strength=each.strength, offset=offset, rotation=rotation, scale=scale,
                )
            )  # fmt: skip
    record = records.MATERIAL.pack(textures=tables.items(bindings), **look.fields)
    dep = assets.name("material", material)
    draft = Draft(dep, "Material", record, bytes(tables), deps=list(refs), props=custom.props(material))
    return assets.add(material, draft), sets
